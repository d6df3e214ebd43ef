reduced_size(A, dims) = ntuple(d -> d in dims ? 1 : size(A, d), Val(ndims(A)))
line_size(A, dims) = ntuple(d -> d in dims ? size(A, d) : 1, Val(ndims(A)))

each_with(arrays; changes...) = (; (name => changes[name](X) for (name, X) in pairs(arrays))...)

# One result of type `T` from all of `A`, or an array of them with length 1 along `dims`. A search
# may also fill `extremes`, which is shaped alike, and a reduction may have a `mask`.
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
        run!(algorithm, op, dropped(B), A, along[1], each_with(more; extremes=dropped, mask=identity);
             options...)
    else
        order = [along; kept]
        gathered(X) = issorted(order) ? dense(X) : permutedims(home_of(X) === :host ? X : dense(X), order)
        lines(X) = reshape(gathered(X), Base.prod(line_size(A, dims)), length(B))
        spread(mask) = lines(array_like(mask, Bool, size(A)) .= mask)
        run!(algorithm, op, vec(B), lines(A), 1, each_with(more; extremes=vec, mask=spread); options...)
    end
    return B
end

function check_not_empty(A, dims, advice)
    (dims isa Colon ? isempty(A) : 0 in line_size(A, dims)) &&
        throw(ArgumentError("an empty line has no extreme" * advice))
    return
end

function checked_mask(mask, A)
    mask isa BitArray && (mask = Array(mask))  # a comparison such as `A .> 0` gives one
    check_array(mask)
    all(d -> size(mask, d) in (1, size(A, d)), 1:ndims(mask)) ||
        throw(DimensionMismatch("mask has size $(size(mask)), which does not broadcast to $(size(A))"))
    return mask
end

function reduce_with(op, promotion, A; dims=:, init=nothing, mask=nothing, options...)
    check_array(A)
    if op in (min, max) && init === nothing
        mask === nothing || throw(ArgumentError("a mask may leave a line empty; pass init"))
        check_not_empty(A, dims, "; pass init")
    end
    T = result_type(op, promotion(eltype(A), init), init)
    more = mask === nothing ? (;) : (; mask=checked_mask(mask, A))
    return results_of(reduction, op, T, A, dims, more; init, options...)
end

"""
    Upsweep.sum(A; dims=:, init, mask, skipnan=false, backend, threads=0)

As Base's. It has the bits of the last output of `Upsweep.cumsum`. Only the elements where `mask` is
true count, and with `skipnan` only those that are not `NaN`.
"""
sum(A; options...) = reduce_with(+, widened, A; options...)

"The product, with the arguments of `Upsweep.sum`."
prod(A; options...) = reduce_with(*, widened, A; options...)

"The least element, with the arguments of `Upsweep.sum`."
minimum(A; options...) = reduce_with(min, unwidened, A; options...)

"The greatest element, with the arguments of `Upsweep.sum`."
maximum(A; options...) = reduce_with(max, unwidened, A; options...)

function search(algorithm, A, more=(;); dims=:, skipnan=false, options...)
    check_array(A)
    check_not_empty(A, dims, "")
    found = results_of(algorithm, +, Int64, A, dims, more; skipnan, options...)
    skipnan && any(<(0), found) && throw(ArgumentError("a line has nothing but NaN"))
    dims isa Colon && return keys(A)[found+1]
    # By broadcasting, which a device does for itself.
    line = Ref(CartesianIndices(line_size(A, dims)))
    return similar(found, keytype(A)) .= key_of.(CartesianIndices(found), found, line)
end

key_of(place, found, line) = max(place, @inbounds line[found+1])
key_of(place::CartesianIndex{1}, found, line) = max(place[1], found + 1)

"""
    Upsweep.argmax(A; dims=:, skipnan=false, backend, threads=0)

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
