# What GPUArrays gives both packages, as far as Upsweep may lean on it. Each includes this after it
# has defined `allocate(bytes)`, `upload(memory, offset, values)`, which must put its work off, and
# `download(values, memory, offset)`.

struct DeviceArray{T,N,Memory} <: DenseArray{T,N}
    memory::Memory
    offset::Int  # in bytes
    dims::Dims{N}
end

"Bytes that have been copied to the host."
const downloaded = Ref(0)

over(memory, offset, T, dims::Dims{N}) where {N} = DeviceArray{T,N,typeof(memory)}(memory, offset, dims)

DeviceArray{T}(::UndefInitializer, dims::Dims) where {T} =
    over(allocate(max(1, prod(dims) * sizeof(T))), 0, T, dims)
DeviceArray(values::Array{T}) where {T} = copyto!(DeviceArray{T}(undef, size(values)), values)

Base.size(A::DeviceArray) = A.dims
Base.elsize(::Type{<:DeviceArray{T}}) where {T} = sizeof(T)
Base.similar(::DeviceArray, ::Type{T}, dims::Dims) where {T} = DeviceArray{T}(undef, dims)
Base.getindex(::DeviceArray, ::Int...) = error("scalar indexing is disallowed")
Base.setindex!(::DeviceArray, _, ::Int...) = error("scalar indexing is disallowed")

# Reshapings and contiguous views are arrays of the same kind, at an offset.
Base.reshape(A::DeviceArray{T}, dims::Dims) where {T} = over(A.memory, A.offset, T, dims)
Base.view(A::DeviceArray{T,1}, part::UnitRange{Int}) where {T} =
    over(A.memory, A.offset + (first(part) - 1) * sizeof(T), T, (length(part),))

function Base.copyto!(A::DeviceArray{T}, values::Array{T}) where {T}
    isempty(A) || upload(A.memory, A.offset, copy(values))
    return A
end

# For the stand-in's own kernels.
on_host(x) = x
on_host(V::SubArray{<:Any,<:Any,<:DeviceArray}) = view(on_host(parent(V)), parentindices(V)...)
on_host(work::Broadcast.Broadcasted) = Broadcast.broadcasted(work.f, map(on_host, work.args)...)

function on_host(A::DeviceArray{T}) where {T}
    values = Array{T}(undef, size(A))
    isempty(A) || download(values, A.memory, A.offset)
    return values
end

function Base.Array(A::DeviceArray{T}) where {T}
    downloaded[] += length(A) * sizeof(T)
    return on_host(A)
end

Base.permutedims(A::DeviceArray, order) = DeviceArray(permutedims(on_host(A), order))

struct DeviceStyle{N} <: Broadcast.AbstractArrayStyle{N} end
DeviceStyle{M}(::Val{N}) where {M,N} = DeviceStyle{N}()
Broadcast.BroadcastStyle(::Type{<:DeviceArray{<:Any,N}}) where {N} = DeviceStyle{N}()
Broadcast.BroadcastStyle(::Type{<:SubArray{<:Any,N,<:DeviceArray}}) where {N} = DeviceStyle{N}()
Base.similar(::Broadcast.Broadcasted{<:DeviceStyle}, ::Type{T}, shape) where {T} =
    DeviceArray{T}(undef, map(length, shape))

function Base.copyto!(A::DeviceArray{T}, work::Broadcast.Broadcasted{<:DeviceStyle}) where {T}
    isbits(work.f) || error("a kernel's function may hold only plain values")
    return copyto!(A, Array{T}(undef, size(A)) .= on_host(work))
end
