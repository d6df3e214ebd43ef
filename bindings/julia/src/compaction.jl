# Calls whose results have a length that depends on the data. Each counts, and then allocates.

function checked_vector(A, name)
    check_array(A)
    ndims(A) == 1 || throw(ArgumentError("$name has $(ndims(A)) dimensions; pass vec($name)"))
    return A
end

# A comparison such as `A .> 0` gives one.
checked_vector(A::BitVector, name) = Vector(A)

function check_lengths(A, marks, name)
    length(A) == length(marks) ||
        throw(DimensionMismatch("A has $(length(A)) elements and $name has $(length(marks))"))
    return
end

function count!(algorithm, op, B, A, more=(;); options...)
    count = Array{Int64}(undef)
    run!(algorithm, op, B, A, 1, (; count, more...); options...)
    return count[]
end

# How many flags are set, or how many runs of keys there are.
count_of(algorithm, marks; options...) = count!(algorithm, +, Int64[], marks; options...)

"""
    Upsweep.select!(B, A, keep; backend, threads=0)

Store the elements of the vector `A` whose flags in `keep` are not zero, and return how many there
are. `B` takes as many as fit, and may be `A`.
"""
function select!(B, A, keep; options...)
    check_array(B)
    check_lengths(A, keep, "keep")
    return count!(selection, +, checked_vector(B, "B"), checked_vector(A, "A"),
                  (; marks=checked_vector(keep, "keep")); options...)
end

"`select!` into a new vector: `A[keep]`."
function select(A, keep; options...)
    A, keep = checked_vector(A, "A"), checked_vector(keep, "keep")
    B = array_like(A, eltype(A), (count_of(positions, keep; options...),))
    select!(B, A, keep; options...)
    return B
end

"A new vector with the kept elements and then the rest, both in order, and how many are kept."
function partition(A, keep; options...)
    A, marks = checked_vector(A, "A"), checked_vector(keep, "keep")
    check_lengths(A, marks, "keep")
    B = array_like(A, eltype(A), size(A))
    return B, count!(partitioning, +, B, A, (; marks); options...)
end

"The indices of the flags that are not zero."
function findall(keep; options...)
    keep = checked_vector(keep, "keep")
    found = array_like(keep, Int64, (count_of(positions, keep; options...),))
    count!(positions, +, found, keep; options...)
    return found .+= 1
end

room_for_runs(keys; options...) =
    array_like(keys, eltype(keys), (count_of(lengths_of_runs, keys; options...),))

"The first key of each run of equal ones. Unlike `Base.unique`, it compares only neighbours, by `==`."
function unique_runs(keys; options...)
    keys = checked_vector(keys, "keys")
    keys_out = room_for_runs(keys; options...)
    count!(first_keys, +, keys_out, keys; options...)
    return keys_out
end

"`unique_runs(keys)`, and the length of each run."
function run_lengths(keys; options...)
    keys = checked_vector(keys, "keys")
    keys_out = room_for_runs(keys; options...)
    lengths = array_like(keys, Int64, size(keys_out))
    count!(lengths_of_runs, +, lengths, keys, (; keys_out); options...)
    return keys_out, lengths
end

"""
    Upsweep.reduce_by_key(op, keys, A; init, skipnan=false, backend, threads=0)

`unique_runs(keys)`, and the reduction of each run of `A`. Sums and products of small integers widen.
"""
function reduce_by_key(op, keys, A; init=nothing, skipnan=false, options...)
    A, marks = checked_vector(A, "A"), checked_vector(keys, "keys")
    check_lengths(A, marks, "keys")
    T = result_type(op, (op in (+, *) ? widened : unwidened)(eltype(A), init), init)
    keys_out = room_for_runs(marks; options...)
    totals = array_like(A, T, size(keys_out))
    count!(totals_of_runs, op, totals, A, (; marks, keys_out); init, skipnan, options...)
    return keys_out, totals
end
