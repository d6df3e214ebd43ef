# Where an array lies. The extensions in ext/ add these three methods for their packages' arrays.

"The back end that can use an array where it lies: `:host` for any, and `nothing` for none."
home(::Array) = :host
home(_) = nothing

"`(data, offset in bytes, in_buffer)` of the first element of a device's array."
function locate end

"""
Orders a call after the work that the back end's package has begun, and returns `(queue, waits)`.
Nothing may yield between this and the call.
"""
function enter end

# The array that a view, a reshaping or a reinterpretation is of.
storage(A::StridedArray) = home(A) !== nothing || parent(A) === A ? A : storage(parent(A))
storage(_) = nothing

home_of(A) = home(storage(A))

byte_offset(A) = A === storage(A) ? 0 : byte_offset(parent(A))

function byte_offset(V::SubArray)
    steps = map((index, step) -> (first(index) - 1) * step, parentindices(V), strides(parent(V)))
    return byte_offset(parent(V)) + Base.sum(steps; init=0) * sizeof(eltype(V))
end

function check_array(A)
    home_of(A) === nothing && throw(ArgumentError(
        "Upsweep takes an Array, a CuArray, an MtlArray or a strided view of one, not " *
        "$(typeof(A)); pass Array(A)"))
    type_code(eltype(A))
    return
end

# `nothing` if all are on the host.
function device_of(arrays...)
    devices = unique(place for place in map(home_of, arrays) if place !== :host)
    length(devices) <= 1 || throw(ArgumentError("the arrays are on two kinds of device"))
    return isempty(devices) ? nothing : only(devices)
end

array_like(A, T::Type, shape) = similar(storage(A), T, shape)

# With no gaps, where `A` lies.
dense(A) = A === storage(A) ? A : array_like(A, eltype(A), size(A)) .= A
