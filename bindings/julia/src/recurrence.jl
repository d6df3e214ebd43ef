"""
    Upsweep.recurrence!(Y, a, B; dims, init, reverse=false, backend, threads=0)

Along `dims`, set `Y[i] = a[i] * Y[i-1] + B[i]`. `a` is a number, or an array that broadcasts to `B`,
and `Y` may be `B`. `init` is the value before each line; without it, a line starts with `B[1]`.
"""
function recurrence!(Y, a, B; dims::Union{Nothing,Integer}=nothing, options...)
    gains = a isa Real ? fill(a isa Union{ELEMENTS...} ? a : Float64(a)) : a
    foreach(check_array, (Y, gains, B))
    size(Y) == size(B) || throw(DimensionMismatch("B has size $(size(B)) and Y has size $(size(Y))"))
    all(d -> size(gains, d) in (1, size(B, d)), 1:ndims(gains)) ||
        throw(DimensionMismatch("a has size $(size(gains)), which does not broadcast to $(size(B))"))
    return run!(steps, +, Y, B, scanned_dimension(B, dims), (; gains); options...)
end

"`recurrence!` into a new array. A number `a` does not widen the type of `B`."
function recurrence(a, B; options...)
    check_array(B)
    T = ndims(a) == 0 ? eltype(B) : promote_type(eltype(a), eltype(B))
    return recurrence!(array_like(B, T, size(B)), a, B; options...)
end
