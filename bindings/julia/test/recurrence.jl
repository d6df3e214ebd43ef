@testset "the recurrence on $backend" for backend in (:cpu, :serial)
    @test same(Upsweep.recurrence([2f0, 3, 4, 5], ones(Float32, 4); init=1, backend), [3f0, 10, 41, 206])
    @test same(Upsweep.recurrence(1 // 2, ones(Float16, 3); reverse=true, backend), Float16[1.75, 1.5, 1])

    rng = Xoshiro(1)
    B = rand(rng, 5, 7, 3)
    for shape in ((5, 7, 3), (5,), (1, 7), (5, 1, 3)), dims in 1:3
        a = rand(rng, shape...)
        maps = accumulate((p, q) -> (q[1], q[1] * p[2] + q[2]), tuple.(a, B); dims)
        @test same(Upsweep.recurrence(a, B; dims, backend), last.(maps))
    end
    Y = copy(B)
    @test Upsweep.recurrence!(Y, 1, Y; dims=2, backend) == Upsweep.cumsum(B; dims=2)

    @test_throws DimensionMismatch Upsweep.recurrence(ones(7), B; dims=1, backend)
    @test_throws ArgumentError Upsweep.recurrence(0.5, B; backend)
    @test_throws ArgumentError Upsweep.recurrence(2, [1, 2]; backend)
end
