"""The linear recurrence."""

from typing import Any, SupportsFloat, SupportsIndex

import numpy as np

from upsweep import _dtypes, _native
from upsweep._axes import one_axis
from upsweep._job import Job
from upsweep._libraries import Array, adopt, adopt_marks, is_tensor
from upsweep._lines import Options, apply_options, axis_or_dim, chosen_marks
from upsweep._native import Algorithm, Lines, Op, Type
from upsweep._publish import publish_traceable, untraced
from upsweep._rules import Work
from upsweep._signatures import BackendName, Input

_PLAIN_TYPES = (np.dtype(np.float32), np.dtype(np.float64))


def _run_plainly(a: Any, b: Any, options: Options) -> Array | None:
    """The commonest calls. None leaves the rest, and all errors, to the general way."""
    if type(b) is not np.ndarray or b.dtype not in _PLAIN_TYPES or options.marked_by is not None:
        return None
    if type(a) is not float and (type(a) is not np.ndarray or a.dtype != b.dtype):
        return None
    if options.backend is not None or type(options.dim) is not int:
        return None
    if options.initial is not None and type(options.initial) is not float:
        return None
    result = np.empty_like(b)
    try:
        _native.run(
            algorithm=Algorithm.recurrence,
            op=Op.plus,
            source=b,
            target=result,
            accumulator=Type.none,
            initial=None if options.initial is None else np.array(options.initial),
            lines=Lines.along_axis,
            axis=options.dim,
            reverse=options.reverse,
            gains=np.asarray(a),
            threads=options.threads,
        )
    except (TypeError, ValueError):
        return None
    return result


@untraced
def run_recurrence(a: Input, b: Input, options: Options, out: Array | None = None) -> Array:
    if out is None and (found := _run_plainly(a, b, options)) is not None:
        return found
    if is_tensor(a) and not is_tensor(b):
        raise TypeError(f"a is a tensor, so b must be one too, not {type(b).__name__}")
    library, terms = adopt(b, "b")
    if terms.ndim > _native.MAX_RANK:
        raise ValueError(f"b has {terms.ndim} dimensions; recurrence takes {_native.MAX_RANK}")
    holder, gains = adopt_marks(a, "a", library)
    result = library.type_name(terms.dtype)
    gains_type = holder.type_name(gains.dtype)
    for name in (result, gains_type):
        if _dtypes.is_wide(name) or _dtypes.is_time(name):
            raise _dtypes.unsupported(name, "recurrence")
    if "float" not in result:
        result = library.storable("float64")
        terms = library.convert(terms, result)
    if gains.ndim and "float" not in gains_type:
        gains = holder.convert(gains, _dtypes.accumulator(result))
    elif gains.ndim:
        result = _dtypes.common_float(result, gains_type)

    threads, backend = options.threads, options.backend
    job = Job(library, Work(Algorithm.recurrence), terms, Lines.along_axis, threads, backend)
    job.axis = one_axis(options.dim, terms.ndim)
    job.gains = holder, holder.normalise(gains)
    apply_options(job, options)
    return job.run(tuple(terms.shape), result, out)


@publish_traceable
def recurrence(
    a: Input,
    b: Input,
    axis: SupportsIndex = -1,
    *,
    dim: SupportsIndex | None = None,
    reverse: bool = False,
    initial: SupportsFloat | None = None,
    out: Array | None = None,
    by_offsets: Input | None = None,
    by_flags: Input | None = None,
    by_keys: Input | None = None,
    threads: int = 0,
    backend: BackendName | None = None,
) -> Any:
    """Return y, where y[i] = a[i] * y[i - 1] + b[i] along an axis.

    a: one number, or an array that broadcasts to the shape of b.
    b: the result has its kind and shape.
    axis: the axis that i runs along.
    dim: PyTorch's name for axis.
    reverse: run each line or segment from its end.
    initial: the number before every line or segment. Without it, each starts with its first b.
    out: an array of the kind and shape of b. It may overlap the inputs.
    by_offsets: k + 1 integers, rising from 0 to n, that cut the axis into k segments.
    by_flags: n flags; a segment starts at each that is not 0.
    by_keys: n numbers; a segment is a run of equal ones.

    >>> upsweep.recurrence(0.5, [4.0, 4.0, 4.0])
    array([4., 6., 7.])"""
    marks = chosen_marks(by_offsets, by_flags, by_keys)
    options = Options(axis_or_dim(axis, dim, -1), reverse, initial, *marks, threads, backend)
    if out is None and is_tensor(b):
        from upsweep import _torch

        return _torch.recurrence(a, b, options)
    return run_recurrence(a, b, options, out)
