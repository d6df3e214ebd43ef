# The mirror of upsweep/upsweep.h, and the calls into it.

@enum Algorithm::Int32 begin
    inclusive_scan = 0
    exclusive_scan
    reduction = 3
    first_least
    first_greatest
    selection
    partitioning
    positions
    first_keys
    lengths_of_runs
    totals_of_runs
    steps
    filling
end

const ALONG_LAST = Int32(0)
const ALONG_AXIS = Int32(1)
const WHOLE = Int32(2)

const ELEMENTS = (Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64,
                  Float16, ComplexF32, ComplexF64)
const COMPLEX64 = Int32(16)  # those before it are in the order of upsweep_type
const OPERATORS = (+, *, min, max, &, |, xor)
const BACKENDS = (:cpu, :serial, :gpu, :opencl, :metal)

Base.@kwdef struct CArray
    data::Ptr{Cvoid} = C_NULL
    type::Int32 = 0
    rank::Int32 = 0
    shape::Ptr{Int64} = C_NULL
    strides::Ptr{Int64} = C_NULL
    offset::Int64 = 0
    in_buffer::Int32 = 0
    byte_swapped::Int32 = 0
end

Base.@kwdef struct CCall
    algorithm::Algorithm
    op::Int32
    input::CArray
    output::CArray
    accumulator::Int32 = 0
    init_type::Int32
    init::Ptr{Cvoid}
    lines::Int32
    axis::Int32
    reverse::Int32 = 0
    wait::Int32
    marks::CArray = CArray()
    backend::Int32
    threads::Int32
    queue::Ptr{Cvoid}
    scanner::Ptr{Cvoid} = C_NULL
    extremes::Ptr{CArray} = C_NULL
    keys_out::Ptr{CArray} = C_NULL
    count::Ptr{CArray} = C_NULL
    gains::Ptr{CArray} = C_NULL
    mask::Ptr{CArray} = C_NULL
    skip_missing::Int32 = 0
end

"A back end is missing, or its device failed."
struct BackendError <: Exception
    message::String
end

Base.showerror(io::IO, error::BackendError) = print(io, "BackendError: ", error.message)

const handle = Ref(C_NULL)

# The structs above are those of one release.
function check_release(version::AbstractString)
    found, wanted = VersionNumber(version), pkgversion(@__MODULE__)
    (found.major, found.minor) == (wanted.major, wanted.minor) ||
        error("Upsweep $wanted needs the C library of the same release, and found $found.")
    return
end

# On first use, so that packages which depend on this one precompile without the library.
function library_function(name::Symbol)
    if handle[] == C_NULL
        file = get(ENV, "UPSWEEP_LIBRARY", "libupsweep_c")
        library = try
            Libdl.dlopen(file)
        catch cause
            error("Upsweep needs its C library. Install it, or set UPSWEEP_LIBRARY to its path.\n",
                  sprint(showerror, cause))
        end
        check_release(unsafe_string(ccall(Libdl.dlsym(library, :upsweep_version), Cstring, ())))
        handle[] = library
    end
    return Libdl.dlsym(handle[], name)
end

# The message belongs to the thread, so nothing may yield between a call and this.
function check(status::Int32)
    status == 0 && return
    status == 4 && throw(OutOfMemoryError())
    message = unsafe_string(ccall(library_function(:upsweep_error_message), Cstring, ()))
    throw(status == 1 ? ArgumentError(message) : BackendError(message))
end

# The library never calls back into Julia, so other threads may collect garbage while it runs.
function submit(run::Ptr{Cvoid}, call::CCall)
    @static if VERSION >= v"1.12"
        check(@ccall gc_safe=true $run(call::Ref{CCall})::Int32)
    else
        check(@ccall $run(call::Ref{CCall})::Int32)
    end
end

"""
    Upsweep.describe(backend)

The back end's hardware and limits. Throws `Upsweep.BackendError`, with the reason, if it is missing.
"""
function describe(backend::Symbol)
    text = Ref{Cstring}()
    check(ccall(library_function(:upsweep_describe), Int32, (Int32, Ref{Cstring}),
                backend_code(backend), text))
    return unsafe_string(text[])
end
