"""
    Upsweep.accumulate!(op, B, A; dims, init, inclusive=true, skipnan=false, backend, threads=0)

Scan `A` along `dims` into `B`, which may be `A`. `op` is `+`, `*`, `min`, `max`, `&`, `|` or `xor`.
Only a vector may leave out `dims`. With `inclusive=false` the results move one place on, and each
line starts with `init`, or else the identity of `op`. With `skipnan`, a `NaN` counts as that identity.
"""
function accumulate!(op, B, A; dims::Union{Nothing,Integer}=nothing, inclusive::Bool=true, options...)
    check_same_size(B, A)
    d = scanned_dimension(A, dims)
    return run!(inclusive ? inclusive_scan : exclusive_scan, op, B, A, d; options...)
end

function check_same_size(B, A)
    check_array(A)
    check_array(B)
    size(A) == size(B) || throw(DimensionMismatch("A has size $(size(A)) and B has size $(size(B))"))
    return
end

function scanned_dimension(A, dims)
    dims === nothing && ndims(A) > 1 &&
        throw(ArgumentError("an array of $(ndims(A)) dimensions needs the keyword dims"))
    d = something(dims, 1)
    check_dimension(d)
    return d
end

function scan_output(op, A, init, promotion)
    check_array(A)
    return array_like(A, result_type(op, promotion(eltype(A), init), init), size(A))
end

"""
    Upsweep.accumulate(op, A; dims, init, inclusive=true, skipnan=false, backend, threads=0)

`accumulate!` into a new array of the type that Base gives. Without `dims`, all of `A` is one line.
"""
function accumulate(op, A; dims=nothing, init=nothing, options...)
    B = scan_output(op, A, init, unwidened)
    if dims === nothing && ndims(A) > 1
        accumulate!(op, vec(B), vec(dense(A)); init, options...)
    else
        accumulate!(op, B, A; dims, init, options...)
    end
    return B
end

"`accumulate!` with `+`."
cumsum!(B, A; options...) = accumulate!(+, B, A; options...)

"`accumulate!` with `*`."
cumprod!(B, A; options...) = accumulate!(*, B, A; options...)

"`cumsum!` into a new array. Small integers widen, as in Base."
cumsum(A; init=nothing, options...) = cumsum!(scan_output(+, A, init, widened), A; init, options...)

"`cumprod!` into a new array. Small integers widen, as in Base."
cumprod(A; init=nothing, options...) =
    cumprod!(scan_output(*, A, init, widened), A; init, options...)

"""
    Upsweep.fill_forward!(B, A; dims, init, reverse=false, backend, threads=0)

Copy `A` into `B`, which may be `A`, with each `NaN` replaced by the last number before it along
`dims`. Those at the start of a line become `init`, or else stay.
"""
function fill_forward!(B, A; dims::Union{Nothing,Integer}=nothing, options...)
    check_same_size(B, A)
    return run!(filling, +, B, A, scanned_dimension(A, dims); options...)
end

"`fill_forward!` into a new array."
function fill_forward(A; options...)
    check_array(A)
    return fill_forward!(array_like(A, eltype(A), size(A)), A; options...)
end
