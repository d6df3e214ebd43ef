"A stand-in for Metal.jl, over the stand-in for Metal. Its work waits in a batch, on its own queue."
module Metal

primitive type id{T} 64 end

struct MTLBuffer
    ptr::id{MTLBuffer}
end

Base.pointer(buffer::MTLBuffer) = buffer.ptr

struct MtlPtr{T}
    buffer::MTLBuffer
    offset::UInt  # in bytes
end

const SHARED = 0
const PRIVATE = 2 << 4

handle(value) = UInt(value)
handle(buffer::MTLBuffer) = reinterpret(UInt, buffer.ptr)

function send(to, name, arguments...)
    selector = ccall(:sel_registerName, UInt, (Cstring,), name)
    a, b, c, d, e = map(handle, (arguments..., 0, 0, 0, 0, 0))
    return ccall(:objc_msgSend, UInt, (UInt, UInt, UInt, UInt, UInt, UInt, UInt),
                 handle(to), selector, a, b, c, d, e)
end

# Not the device that Upsweep would choose, so a call must take it from the buffers.
device() = send(ccall(:MTLCopyAllDevices, UInt, ()), "objectAtIndex:", 0)

allocate(bytes, storage=PRIVATE) = MTLBuffer(
    reinterpret(id{MTLBuffer}, send(device(), "newBufferWithLength:options:", bytes, storage)))

function blit(from, from_offset, to, to_offset, bytes)
    pool = ccall(:objc_autoreleasePoolPush, UInt, ())
    commands = send(send(device(), "newCommandQueue"), "commandBuffer")
    encoder = send(commands, "blitCommandEncoder")
    send(encoder, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",
         from, from_offset, to, to_offset, bytes)
    send(encoder, "endEncoding")
    send(commands, "commit")
    send(commands, "waitUntilCompleted")
    ccall(:objc_autoreleasePoolPop, Cvoid, (UInt,), pool)
end

# Calls `use(shared buffer, its contents, the values' bytes)`.
function with_shared(use, values)
    shared = allocate(sizeof(values), SHARED)
    GC.@preserve values use(shared, Ptr{UInt8}(send(shared, "contents")), Ptr{UInt8}(pointer(values)))
    send(shared, "release")
end

# Each task has its own.
const batches = IdDict{Task,Vector{Function}}()

batch() = get!(Vector{Function}, batches, current_task())
synchronize(task=current_task()) = foreach(work -> work(), pop!(batches, task, ()))
device_synchronize() = foreach(synchronize, collect(keys(batches)))

function upload(memory, offset, values)
    push!(batch(), () -> with_shared(values) do shared, contents, bytes
        unsafe_copyto!(contents, bytes, sizeof(values))
        blit(shared, 0, memory, offset, sizeof(values))
    end)
end

function download(values, memory, offset)
    synchronize()
    with_shared(values) do shared, contents, bytes
        blit(memory, offset, shared, 0, sizeof(values))
        unsafe_copyto!(bytes, contents, sizeof(values))
    end
end

include("../../device_array.jl")
const MtlArray = DeviceArray

Base.pointer(A::MtlArray{T}) where {T} = MtlPtr{T}(A.memory, A.offset)

end
