# Like a GPU package's array: strided, but with no address that the host may read.
struct Elsewhere <: DenseVector{Int} end
Base.size(::Elsewhere) = (3,)

@testset "an array of no dimensions" begin
    @test same(Upsweep.argmax(fill(1); dims=1), fill(CartesianIndex()))
end

@testset "bad input" begin
    x = [1, 2, 3]
    for A in (1:3, trues(3), [1 2]', view(x, [1, 3]), Elsewhere(), view(Elsewhere(), 1:2), (1, 2))
        @test_throws "pass Array(A)" Upsweep.sum(A)
    end
    @test_throws "pass Array(A)" Upsweep.cumsum!(Elsewhere(), x)
    @test_throws "number types" Upsweep.cumsum([1im])
    @test_throws "number types" Upsweep.sum([1, missing])
    @test_throws "number types" Upsweep.cumsum!(x, x; init=1 // 2)
    @test_throws "operators" Upsweep.accumulate(-, x)
    @test_throws "needs integers" Upsweep.accumulate(xor, [1.0])
    @test_throws "back ends" Upsweep.sum(x; backend=:vulkan)
    @test_throws "threads is -1" Upsweep.sum(x; threads=-1)
    @test_throws "needs the keyword dims" Upsweep.cumsum([1 2])
    @test_throws "1 or more" Upsweep.cumsum(x; dims=0)
    @test_throws "1 or more" Upsweep.sum(x; dims=(1, 0))
    @test_throws DimensionMismatch Upsweep.cumsum!([0], x)
    @test_throws "overlaps" Upsweep.cumsum!(view(x, 2:3), view(x, 1:2))
    @test_throws "truncated" Upsweep.cumsum!([0], [0.5])
    @test_throws "no init" Upsweep.argmax(x; init=1)
    @test_throws ArgumentError Upsweep.argmax(Int[])
    @test_throws ArgumentError Upsweep.minimum(zeros(0, 2); dims=1)
    @test_throws MethodError Upsweep.sum(x; dim=1)
    @test x == [1, 2, 3]
end
