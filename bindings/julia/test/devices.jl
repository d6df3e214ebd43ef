# The extensions, over stand-ins for their packages. test.sh names the libraries that those need.

using Random, Test
import Upsweep

Upsweep.Libdl.dlopen(ENV["METAL_STAND_IN"], Upsweep.Libdl.RTLD_GLOBAL)
push!(LOAD_PATH, joinpath(@__DIR__, "stand_ins"))
import CUDA, Metal

# The call on the device gives the type and bits of the same call on the host.
function agrees(call, package, values)
    package.downloaded[] = 0
    got = call(package.DeviceArray(values))
    expected = call(copy(values))
    package.downloaded[] == 0 || return false
    expected isa Array || return got === expected
    return got isa package.DeviceArray{eltype(expected)} && isequal(Array(got), expected)
end

@testset "$package" for package in (CUDA, Metal)
    rng = Xoshiro(1)
    line = rand(rng, Float32, 9000)
    cube = rand(rng, Float32, 40, 7, 300)

    @testset "an exclusive scan of a million ones" begin
        A = package.DeviceArray(ones(Int32, 10^6))
        B = Upsweep.accumulate!(+, similar(A), A; init=Int32(0), inclusive=false)
        @test Array(B) == 0:10^6-1
        @test Array(Upsweep.accumulate!(+, A, A; inclusive=false)) == 0:10^6-1
    end

    @testset "lines and dimensions" begin
        for call in (Upsweep.cumsum, Upsweep.sum, Upsweep.maximum, Upsweep.argmin,
                     A -> Upsweep.argmax(A; dims=1), A -> Upsweep.cumsum(view(A, 11:8000)),
                     A -> Upsweep.cumsum(view(A, 8000:-3:2)), A -> Upsweep.sum(view(A, 1:0)))
            @test agrees(call, package, line)
        end
        for dims in (1, 2, 3, 4), call in (Upsweep.cumsum, Upsweep.sum, Upsweep.argmax)
            @test agrees(A -> call(A; dims), package, cube)
        end
        cropped(A) = view(A, 3:2:30, 5, 20:250)
        for call in (Upsweep.argmax, A -> Upsweep.accumulate(+, A), A -> Upsweep.sum(A; dims=(1, 2)),
                     A -> Upsweep.argmax(A; dims=(1, 3)), A -> Upsweep.cumsum(A; dims=2))
            @test agrees(call, package, cube)
            @test agrees(call ∘ cropped, package, cube)
        end
        @test agrees(Upsweep.cumsum, package, rand(rng, UInt8, 5000))
        @test agrees(Upsweep.cumsum, package, rand(rng, Float16, 5000))
    end

    @testset "the recurrence" begin
        @test agrees(A -> Upsweep.recurrence(0.9, A; init=1, reverse=true), package, line)
        @test agrees(A -> Upsweep.recurrence(A, A; dims=2), package, Float16.(cube))
        @test agrees(A -> Upsweep.recurrence(line[1:40], A; dims=3), package, cube)
    end

    @testset "compaction, and the values of searches" begin
        keys = rand(rng, Int16(0):Int16(1), 9000)
        for call in (A -> Upsweep.select(A, A), A -> Upsweep.partition(A, keys .> 0)[1],
                     Upsweep.findall, Upsweep.unique_runs, A -> Upsweep.run_lengths(A)[2],
                     A -> Upsweep.reduce_by_key(+, A, A)[2], Upsweep.findmax)
            @test agrees(call, package, keys)
        end
        @test agrees(A -> Upsweep.findmin(A; dims=2)[1], package, Float16.(cube))
    end

    @testset "between the host and the device, and between tasks" begin
        A = package.DeviceArray([1, 2, 3])
        @test Upsweep.cumsum!(zeros(Int, 3), A) == [1, 3, 6]
        @test Array(Upsweep.cumsum!(A, [4, 5, 6])) == [4, 9, 15]
        Upsweep.cumsum!(A, A)
        @test fetch(@async Upsweep.maximum(A)) == 28
        @test Upsweep.sum(fetch(@async package.DeviceArray([1, 2, 3]))) == 6
    end

    @testset "bad input" begin
        A = package.DeviceArray([1, 2, 3])
        @test_throws "cannot use" Upsweep.sum(A; backend=:cpu)
        @test_throws "overlaps" Upsweep.cumsum!(view(A, 2:3), view(A, 1:2))
        @test_throws "pass Array(A)" Upsweep.sum(view(A, [1, 3]))
    end
end

@testset "what is each package's own" begin
    A = CUDA.CuArray([1, 2])
    Upsweep.cumsum!(A, A)
    @test CUDA.is_active[]
    @test unsafe_load(Ptr{Int}(A.memory.address), 2) != 3  # the call did not wait
    @test Array(A) == [1, 3]
    @test_throws "two kinds of device" Upsweep.cumsum!(A, Metal.MtlArray([1, 2]))
    @test_throws "no double" Upsweep.sum([1.0]; backend=:metal)
    @test Upsweep.cumsum(Float32[1, 2]; backend=:metal) == [1, 3]
end

@testset "argmax along an axis of 4.32 GB, on Metal" begin
    if Sys.free_memory() < 6 * 10^9
        println("skipped the 4.32 GB argmax: too little memory")
        @test_skip false
    else
        shape = (100, 108, 100)
        lines, depth = prod(shape), 1000
        A = Metal.MtlArray{Float32}(undef, (shape..., depth))
        peaks = rand(Xoshiro(2), Int16(1):Int16(depth), lines)
        below = rand(Xoshiro(3), Float32, lines)
        for k in 1:depth
            copyto!(view(vec(A), (k-1)*lines+1:k*lines), ifelse.(peaks .== k, 2.0f0, below))
            Metal.synchronize()
        end
        found = Array(Upsweep.argmax(A; dims=4))
        @test found == CartesianIndex.(CartesianIndices(shape), reshape(Int.(peaks), shape..., 1))
    end
end
