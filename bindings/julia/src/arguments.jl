# Turns Julia's arguments into the library's.

function position_in(choices, value, what)
    found = findfirst(choice -> choice === value, choices)
    found === nothing &&
        throw(ArgumentError("Upsweep's $what are $(join(choices, ", ", " and ")), not $value"))
    return Int32(found)
end

function type_code(T::Type)
    code = position_in(ELEMENTS, T, "number types")
    return T <: Complex ? COMPLEX64 + (T === ComplexF64) : code
end

operator_code(op) = position_in(OPERATORS, op, "operators") - Int32(1)
backend_code(backend) = position_in(BACKENDS, backend, "back ends") - Int32(1)

check_dimension(d::Integer) = d >= 1 || throw(ArgumentError("dims must be 1 or more, not $d"))

function result_type(op, T::Type, init)
    operator_code(op)
    init === nothing || type_code(typeof(init))
    op in (&, |, xor) && !(T <: Integer && init isa Union{Nothing,Integer}) &&
        throw(ArgumentError("$op needs integers"))
    op in (min, max) && (T <: Complex || init isa Complex) &&
        throw(ArgumentError("$op needs real numbers"))
    return typeof(op(something(init, zero(T)), zero(T)))
end

# As Base's sums and products do. A signed `init` keeps the sum of small unsigned numbers signed.
widened(T::Type, init) = T
widened(T::Type{<:Signed}, init) = promote_type(T, Int)
widened(T::Type{<:Unsigned}, init) = promote_type(T, init isa Signed ? Int : UInt)

unwidened(T::Type, init) = T

# The library is row-major, so the dimensions go in backwards. The columns are lengths and strides.
function axes_table(A, rank)
    table = zeros(Int64, rank, 2)
    for d in 1:rank
        table[rank+1-d, 1] = size(A, d)
        table[rank+1-d, 2] = d <= ndims(A) ? stride(A, d) : 0
    end
    return table
end

function c_array(A, table)
    rank = size(table, 1)
    data, offset, in_buffer = home_of(A) === :host ? (pointer(A), 0, false) : locate(storage(A))
    bytes = home_of(A) === :host ? 0 : offset + byte_offset(A)
    bytes % sizeof(eltype(A)) == 0 ||
        throw(ArgumentError("an array starts $bytes bytes into its memory, inside an element"))
    return CArray(; data, type=type_code(eltype(A)), rank, shape=pointer(table),
                  strides=pointer(table, rank + 1), offset=bytes ÷ sizeof(eltype(A)), in_buffer)
end

function chosen_backend(backend, device)
    backend === nothing && return something(device, :cpu)
    device in (nothing, backend) ||
        throw(ArgumentError("the back end $backend cannot use an array on $device; pass Array(A)"))
    return backend
end

# Along dimension `d`, which may be past the last, or over all of `A` if it is `nothing`. `more` are
# the call's other arrays, by their names in upsweep.h.
function run!(algorithm, op, B, A, d, more::NamedTuple=(;); init=nothing, reverse::Bool=false,
              skipnan::Bool=false, backend::Union{Nothing,Symbol}=nothing, threads::Integer=0)
    arrays = (; input=A, output=B, more...)
    device = device_of(arrays...)
    backend = backend_code(chosen_backend(backend, device))
    d = d === nothing ? d : min(d, ndims(A) + 1)
    rank = max(ndims(A), something(d, 0))
    is_scan = algorithm <= exclusive_scan || algorithm >= steps
    reverse && algorithm < steps &&
        throw(ArgumentError("only recurrence and fill_forward take reverse"))
    broadcasts = is_scan || haskey(more, :mask)
    tables = (; input=axes_table(A, rank), output=axes_table(B, is_scan ? rank : ndims(B)),
              map(array -> axes_table(array, broadcasts && ndims(array) > 0 ? rank : ndims(array)), more)...)
    start = [something(init, false)]
    init_type = type_code(eltype(start))
    run = library_function(:upsweep_run)
    slots = [CArray() for _ in arrays]
    GC.@preserve arrays tables start slots begin
        described = map(c_array, arrays, tables)
        slots .= values(described)
        place(name) = haskey(arrays, name) ? pointer(slots, findfirst(==(name), keys(arrays))) : C_NULL
        queue, waits = device === nothing ? (C_NULL, true) : enter(Val(device))
        # An Array may be pinned, and CUDA would then use it after the call.
        wait = waits || any(array -> home_of(array) === :host, arrays)
        lines = selection <= algorithm < steps ? ALONG_LAST : d === nothing ? WHOLE : ALONG_AXIS
        submit(run, CCall(; algorithm, op=operator_code(op), described.input, described.output,
                          init_type, init=init === nothing ? C_NULL : pointer(start), lines,
                          axis=rank - something(d, rank), reverse, wait, backend, threads, queue,
                          marks=get(described, :marks, CArray()), extremes=place(:extremes),
                          keys_out=place(:keys_out), count=place(:count), gains=place(:gains),
                          mask=place(:mask), skip_missing=skipnan))
    end
    return B
end
