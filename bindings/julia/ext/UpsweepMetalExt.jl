module UpsweepMetalExt

import Metal
import Upsweep

Upsweep.home(::Metal.MtlArray) = :metal

# By the pointer, since the unit of the array's own offset differs between releases.
function Upsweep.locate(A::Metal.MtlArray)
    place = pointer(A)
    return reinterpret(Ptr{Cvoid}, pointer(place.buffer)), Int(place.offset), true
end

# Metal.jl batches its work and waits only for its own, so the call goes between two waits, on
# Upsweep's queue. Another task may have written the arrays, so the first wait is for every task.
function Upsweep.enter(::Val{:metal})
    Metal.device_synchronize()
    return C_NULL, true
end

end
