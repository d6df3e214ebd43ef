"A stand-in for CUDA.jl, over the GPU emulator, which runs a stream's work only when it is waited for."
module CUDA

emulator(name) = Base.Libc.Libdl.dlsym(Base.Libc.Libdl.dlopen(ENV["UPSWEEP_LIBRARY"]), name)

struct CUstream_st end

struct CuStream
    handle::Ptr{CUstream_st}
end

struct CuContext end

primitive type CuPtr{T} 64 end
Base.UInt(address::CuPtr) = reinterpret(UInt, address)

"Whether the context is bound to this thread. Whatever may yield leaves that unknown."
const is_active = Ref(false)

context() = CuContext()
activate(::CuContext) = is_active[] = true

function stream()
    is_active[] = false
    new_stream() = CuStream(ccall(emulator(:emulated_stream), Ptr{CUstream_st}, ()))
    return get!(new_stream, task_local_storage(), :CUDA)::CuStream
end

mutable struct Managed
    const address::Ptr{UInt8}
    stream::CuStream
end

synchronize(on=stream()) = ccall(emulator(:emulated_wait), Cvoid, (Ptr{Cvoid},), on.handle)

# Memory that another task's stream has used waits for that stream.
function take(memory::Managed)
    memory.stream == stream() || synchronize(memory.stream)
    memory.stream = stream()
    return memory.address
end

allocate(bytes) = Managed(ccall(emulator(:emulated_allocate), Ptr{UInt8}, (Csize_t,), bytes), stream())

upload(memory, offset, values) =
    ccall(emulator(:emulated_upload), Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}, Ptr{Cvoid}, Csize_t),
          stream().handle, take(memory) + offset, values, sizeof(values))

function download(values, memory, offset)
    address = take(memory) + offset
    synchronize()
    GC.@preserve values unsafe_copyto!(Ptr{UInt8}(pointer(values)), address, sizeof(values))
end

include("../../device_array.jl")
const CuArray = DeviceArray

Base.pointer(A::CuArray{T}) where {T} = reinterpret(CuPtr{T}, take(A.memory) + A.offset)

end
