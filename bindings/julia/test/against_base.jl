const REDUCTIONS = (:sum, :prod, :minimum, :maximum, :argmin, :argmax)

function agrees(name, arguments...; options...)
    @nospecialize
    ours = getfield(Upsweep, name)(arguments...; options...)
    return same(ours, getfield(Base, name)(arguments...; options...))
end

@testset "values and types of $T" for T in filter(T -> T <: Real, Upsweep.ELEMENTS)
    x = sample(Xoshiro(1), T, 12)
    for name in (:cumsum, :cumprod, REDUCTIONS...)
        @test agrees(name, x)
    end
    for op in (T <: Integer ? Upsweep.OPERATORS : (+, *, min, max))
        @test agrees(:accumulate, op, x)
    end
end

@testset "dims" begin
    whole = sample(Xoshiro(2), Int64, (5, 3, 6)) .% 7
    for A in (whole, view(whole, 5:-2:1, :, 2:5))
        for dims in 1:4
            @test agrees(:cumsum, A; dims)
            @test agrees(:accumulate, max, A; dims)
        end
        for dims in (:, 1, 2, 3, 4, (1, 2), (3, 1), ()), name in (:sum, :minimum, :argmax)
            @test agrees(name, A; dims)
        end
        @test agrees(:accumulate, +, A)
    end
    @test agrees(:argmin, [3, 1, 1]; dims=1)
    @test agrees(:argmin, [3, 1, 1]; dims=2)
    @test agrees(:cumsum, reinterpret(Int32, [1, 2]))
end

@testset "init and inclusive" begin
    @test agrees(:accumulate, +, Int8[100, 100]; init=0)
    @test agrees(:accumulate, +, [1 2; 3 4]; dims=2, init=0.5)
    @test agrees(:sum, Int8[1, 2]; init=0.5)
    for T in (UInt8, UInt32), name in (:sum, :prod)
        @test agrees(name, T[1, 2]; init=-5)
    end
    @test_throws ArgumentError Upsweep.sum(UInt64[1, 2]; init=-5)  # Base wraps
    @test same(Upsweep.cumsum(UInt8[1, 2]; init=-5), [-4, -2])
    @test Upsweep.sum(UInt8[200, 200]; init=Int8(-1)) === 399
    @test agrees(:maximum, Int8[1, 2]; init=300)
    @test Upsweep.cumsum([1 2; 3 4]; dims=2, init=10, inclusive=false) == [10 11; 10 13]
    @test Upsweep.accumulate(min, [2.0, 1.0]; inclusive=false) == [Inf, 2.0]
    @test Upsweep.cumsum([1, 2]; dims=9, init=5, inclusive=false) == [5, 5]
end

@testset "outputs" begin
    x = [1, 2, 3]
    @test Upsweep.cumprod!(x, x) === x == [1, 2, 6]
    @test Upsweep.cumsum!(zeros(UInt64, 260), ones(UInt8, 260)) == 1:260
    B = zeros(Int, 2, 3)
    Upsweep.cumsum!(view(B, 2, 3:-1:1), x)
    @test B == [0 0 0; 9 3 1]
end

@testset "empty and zero-dimensional arrays, and NaN" begin
    for name in (:sum, :prod, :cumsum)
        @test agrees(name, Int[])
        @test agrees(name, zeros(0, 2); dims=1)
    end
    @test agrees(:maximum, Int[]; init=1)
    @test agrees(:maximum, zeros(0, 2); dims=2)
    @test agrees(:argmax, zeros(0, 2); dims=2)
    @test agrees(:sum, fill(3))
    @test agrees(:argmax, fill(3))
    @test agrees(:accumulate, +, fill(3))
    for name in (:minimum, :maximum, :argmin, :argmax)
        @test agrees(name, [1, NaN, 3, NaN])
    end
    @test agrees(:accumulate, min, [0.0, -0.0, 0.0])
end
