"""
Scans, reductions, searches, compaction and the linear recurrence, with the same bits on every back
end.

The functions have Base's names and are not exported: write `Upsweep.cumsum(A)`. Each takes
`backend` (`:cpu`, `:serial`, `:opencl`, `:metal` or `:gpu`) and `threads` (0 is all). A `CuArray` or
an `MtlArray` is used where it lies, and gives results of the same kind.
"""
module Upsweep

import Libdl

include("library.jl")
include("places.jl")
include("arguments.jl")
include("scans.jl")
include("reductions.jl")
include("compaction.jl")
include("recurrence.jl")

end
