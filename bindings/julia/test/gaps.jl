@testset "gaps and complex numbers on $backend" for backend in (:cpu, :serial)
    rng = Xoshiro(1)
    full = sample(rng, Float64, (5, 40, 3))
    kept = rand(rng, size(full)...) .< 0.7
    kept[2, :, :] .= true
    kept[:, 2, :] .= true
    A = ifelse.(kept, full, NaN)
    with(stand_in) = ifelse.(kept, full, stand_in)
    for dims in (:, 1, 2, (1, 3))
        @test same(Upsweep.sum(A; dims, skipnan=true, backend), sum(with(0.0); dims))
        @test same(Upsweep.sum(full; dims, mask=kept, backend), sum(with(0.0); dims))
        @test Upsweep.sum(full; dims, mask=kept[:, 3, 1], backend) == sum(full .* kept[:, 3, 1]; dims)
        @test same(Upsweep.minimum(A; dims, skipnan=true, backend), minimum(with(Inf); dims))
        @test same(Upsweep.argmax(A; dims, skipnan=true, backend), argmax(with(-Inf); dims))
    end
    @test same(Upsweep.cumprod(A; dims=2, skipnan=true, backend), cumprod(with(1.0); dims=2))
    @test same(Upsweep.fill_forward(A; dims=2, backend),
               accumulate((a, b) -> isnan(b) ? a : b, A; dims=2))
    @test same(Upsweep.fill_forward([NaN, 1, NaN]; reverse=true, init=7.0, backend), [1.0, 1, 7])
    @test Upsweep.reduce_by_key(+, [1, 1, 2], [1, NaN, 4]; skipnan=true, backend)[2] == [1, 4]
    @test_throws "real numbers" Upsweep.minimum([1.0im]; backend)
    @test isnan(Upsweep.maximum([NaN]; skipnan=true, backend))
    @test_throws "nothing but NaN" Upsweep.argmin([NaN]; skipnan=true, backend)
    @test_throws "pass init" Upsweep.minimum([1]; mask=[true], backend)
    @test_throws DimensionMismatch Upsweep.sum([1, 2]; mask=trues(3), backend)

    Z = ComplexF32.(full, reverse(full))
    @test Upsweep.cumsum(Z; dims=2, backend) == cumsum(Z; dims=2)
    @test Upsweep.prod(Z; dims=1, backend) == prod(Z; dims=1)
    @test same(Upsweep.sum([1.0, 2.0]; init=1.0im, backend), 3.0 + 1im)
end
