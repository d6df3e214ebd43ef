module UpsweepCUDAExt

import CUDA
import Upsweep

Upsweep.home(::CUDA.CuArray) = :gpu

# Taking the pointer hands the memory to this task's stream.
Upsweep.locate(A::CUDA.CuArray) = (Ptr{Cvoid}(UInt(pointer(A))), 0, false)

function Upsweep.enter(::Val{:gpu})
    stream = Ptr{Cvoid}(CUDA.stream().handle)
    # CUDA.jl binds a task's context to its thread only for its own calls.
    CUDA.activate(CUDA.context())
    return stream, false
end

end
