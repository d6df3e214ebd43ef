using Random, Test
import Upsweep

same(a, b) = typeof(a) == typeof(b) && isequal(a, b)

# Floating-point values are small whole numbers, so that Base's grouping gives the same bits.
sample(rng, T, shape) = T <: Integer ? rand(rng, T, shape) : T.(rand(rng, [-2, -1, 1, 2], shape))

function is_available(backend)
    try
        return !isempty(Upsweep.describe(backend))
    catch error
        error isa Upsweep.BackendError || rethrow()
        println("skipped Julia on $backend: ", error.message)
        return false
    end
end

# What a new user's Julia gives for `expression` after the shell's `steps`, run in a built checkout.
function after_installing(steps, expression)
    root = mktempdir()
    mkpath("$root/bindings")
    symlink(pkgdir(Upsweep), "$root/bindings/julia")
    symlink(abspath(Upsweep.Libdl.dlpath(Upsweep.handle[])),
            mkpath("$root/build/mine/bindings/c") * "/libupsweep_c.so")
    # Pkg would fetch a registry if it had none.
    write(mkpath("$root/depot/registries/Empty") * "/Registry.toml",
          "name = 'Empty'\nuuid = '$(Base.UUID(1))'\n[packages]\n")
    script = steps * "julia -e 'import Upsweep; print($expression)'"
    shell = addenv(Cmd(`sh -ec $script`; dir=root), "PATH" => Sys.BINDIR * ":" * ENV["PATH"],
                   "JULIA_DEPOT_PATH" => "$root/depot:", "JULIA_PKG_OFFLINE" => "true",
                   "JULIA_LOAD_PATH" => nothing, "JULIA_PROJECT" => nothing,
                   "UPSWEEP_LIBRARY" => nothing)
    return read(shell, String)
end

@testset "Upsweep" begin
    include("against_base.jl")
    include("bits.jl")
    include("compaction.jl")
    include("recurrence.jl")
    include("gaps.jl")
    include("bad_input.jl")

    @testset "a long call lets other threads collect garbage" begin
        script = """
            import Upsweep
            A = ones(Int8, 2^28)
            Upsweep.sum(A[1:2]; backend=:serial)
            GC.gc()
            started = Threads.Atomic{Bool}(false)
            call = Threads.@spawn (started[] = true; Upsweep.sum(A; backend=:serial))
            while !started[] yield() end
            sleep(0.1)
            GC.gc(false)
            Libc.systemsleep(0.02)
            print(istaskdone(call))
            """
        command = `$(Base.julia_cmd()) --project=$(Base.active_project()) -t 1,1 -e $script`
        @test read(command, String) == "false" skip = VERSION < v"1.12"
    end

    @testset "the manual's samples" begin
        manual = read(joinpath(@__DIR__, "..", "..", "..", "docs", "julia.md"), String)
        samples = [found[1] for found in eachmatch(r"```julia\n(.*?)```"s, manual)]
        @test !isempty(samples)
        foreach(text -> include_string(Module(), text), samples)
        @test after_installing(match(r"```sh\n(.*?)```"s, manual)[1], "Upsweep.sum([1, 2])") == "3"
    end
end
