@testset "compaction of $T" for T in (Bool, Int8, Float16, Int32, Float64), n in (0, 1, 5000)
    rng = Xoshiro(n)
    A, keep = sample(rng, T, n), rand(rng, n) .< 0.4
    @test same(Upsweep.select(A, keep), A[keep])
    @test same(Upsweep.partition(A, keep), ([A[keep]; A[.!keep]], count(keep)))
    @test same(Upsweep.findall(keep), findall(keep))
    B = copy(A)
    @test same(B[1:Upsweep.select!(B, B, keep)], A[keep])

    starts = [i for i in 1:n if i == 1 || A[i] != A[i-1]]
    stops = [starts[2:end] .- 1; n][1:length(starts)]
    values = rand(rng, UInt8, n)
    @test same(Upsweep.unique_runs(A), A[starts])
    @test same(Upsweep.run_lengths(A), (A[starts], stops .- starts .+ 1))
    totals = UInt[sum(values[a:b]) for (a, b) in zip(starts, stops)]
    @test same(Upsweep.reduce_by_key(+, A, values), (A[starts], totals))
end

@testset "findmin and findmax" begin
    A = rand(Xoshiro(1), Float32, 7, 40, 3)
    for dims in (:, 1, 2, (1, 3), 4)
        @test same(Upsweep.findmax(A; dims), findmax(A; dims))
        @test same(Upsweep.findmin(view(A, 2:6, :, 2:3); dims), findmin(A[2:6, :, 2:3]; dims))
    end
end

@testset "bad input to compaction" begin
    @test_throws DimensionMismatch Upsweep.select([1, 2], [true])
    @test_throws "pass vec(A)" Upsweep.select([1 2], [true, true])
    @test_throws "type" Upsweep.select!([0.0], [1], [true])
    @test_throws "pass Array(A)" Upsweep.run_lengths(1:3)
end
