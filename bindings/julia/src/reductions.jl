reduced_size(A, dims) = ntuple(d -> d in dims ? 1 : size(A, d), Val(ndims(A)))
line_size(A, dims) = ntuple(d -> d in dims ? size(A, d) : 1, Val(ndims(A)))

# One result of type `T` from all of `A`, or an array of them with length 1 along `dims`. A search
# may also fill `extremes`, which is shaped alike.
function results_of(algorithm, op, ::Type{T}, A, ::Colon, more=(;); options...) where {T}
    return run!(algorithm, op, Array{T}(undef), A, nothing, more; options...)[]
end

function results_of(algorithm, op, ::Type{T}, A, dims, more=(;); options...) where {T}
    foreach(check_dimension, dims)
    along = [d for d in 1:ndims(A) if d in dims]
    kept = [d for d in 1:ndims(A) if !(d in dims)]
    B = array_like(A, T, reduced_size(A, dims))
    if length(along) == 1
        dropped(array) = dropdims(array; dims=along[1])
        run!(algorithm, op, dropped(B), A, along[1], map(dropped, more); options...)
    else
        order = [along; kept]
        gathered = issorted(order) ? dense(A) : permutedims(home_of(A) === :host ? A : dense(A), order)
        lines = reshape(gathered, Base.prod(line_size(A, dims)), length(B))
        run!(algorithm, op, vec(B), lines, 1, map(vec, more); options...)
    end
    return B
end

function check_not_empty(A, dims, advice)
    (dims isa Colon ? isempty(A) : 0 in line_size(A, dims)) &&
        throw(ArgumentError("an empty line has no extreme" * advice))
    return
end

function reduce_with(op, promotion, A; dims=:, init=nothing, options...)
    check_array(A)
    op in (min, max) && init === nothing && check_not_empty(A, dims, "; pass init")
    T = result_type(op, promotion(eltype(A), init), init)
    return results_of(reduction, op, T, A, dims; init, options...)
end

"""
    Upsweep.sum(A; dims=:, init, backend, threads=0)

As Base's. It has the bits of the last output of `Upsweep.cumsum`.
"""
sum(A; options...) = reduce_with(+, widened, A; options...)

"The product, with the arguments of `Upsweep.sum`."
prod(A; options...) = reduce_with(*, widened, A; options...)

"The least element, with the arguments of `Upsweep.sum`."
minimum(A; options...) = reduce_with(min, unwidened, A; options...)

"The greatest element, with the arguments of `Upsweep.sum`."
maximum(A; options...) = reduce_with(max, unwidened, A; options...)

function search(algorithm, A, more=(;); dims=:, options...)
    check_array(A)
    check_not_empty(A, dims, "")
    found = results_of(algorithm, +, Int64, A, dims, more; options...)
    dims isa Colon && return keys(A)[found+1]
    # By broadcasting, which a device does for itself.
    line = Ref(CartesianIndices(line_size(A, dims)))
    return similar(found, keytype(A)) .= key_of.(CartesianIndices(found), found, line)
end

key_of(place, found, line) = max(place, @inbounds line[found+1])
key_of(place::CartesianIndex{1}, found, line) = max(place[1], found + 1)

"""
    Upsweep.argmax(A; dims=:, backend, threads=0)

As Base's: the index of the first `NaN`, or else of the first of the greatest elements. Unlike in
Base, `-0.0` ties with `0.0`.
"""
argmax(A; options...) = search(first_greatest, A; options...)

"As `Upsweep.argmax`, for the least."
argmin(A; options...) = search(first_least, A; options...)

function search_with_values(algorithm, A; dims=:, options...)
    check_array(A)
    extremes = dims isa Colon ? Array{eltype(A)}(undef) : array_like(A, eltype(A), reduced_size(A, dims))
    found = search(algorithm, A, (; extremes); dims, options...)
    return dims isa Colon ? extremes[] : extremes, found
end

"The greatest element and its index, with the arguments and the rules of `Upsweep.argmax`."
findmax(A; options...) = search_with_values(first_greatest, A; options...)

"As `Upsweep.findmax`, for the least."
findmin(A; options...) = search_with_values(first_least, A; options...)
