"""What CUDA arrays' libraries are asked for, and what the C interface is told.

No GPU takes part: mocks pass host memory off as a device's, and the kernels run on the CPU.
"""

import contextlib
import ctypes
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import upsweep
from upsweep import _native

CUDA = 2


class Machine:
    """The current device, each device's current stream, and a record of what happened."""

    def __init__(self):
        self.device = 0
        self.streams = {0: 0x100, 1: 0x200}
        self.events = []

    @contextlib.contextmanager
    def on(self, device):
        before, self.device = self.device, device
        try:
            yield
        finally:
            self.device = before


@pytest.fixture
def machine(monkeypatch):
    state = Machine()
    run = _native.run

    def run_on_the_host(**call):
        assert call["backend"] is _native.Backend.gpu
        run(**{**call, "backend": _native.Backend.cpu, "stream": 0})
        state.events.append(("run", state.device, call["stream"]))

    monkeypatch.setattr(_native, "run", run_on_the_host)
    monkeypatch.setattr(_native, "HAS_CUDA", True)
    return state


class DeviceArray:
    """Can be read only through DLPack."""

    def __init__(self, machine, values, device):
        self.machine, self.values, self.device = machine, np.asarray(values), device
        self.shape, self.ndim, self.dtype = self.values.shape, self.values.ndim, self.values.dtype

    def __dlpack_device__(self):
        return (CUDA, 1)

    def __dlpack__(self, *, stream=None):
        self.machine.events.append(("export", stream))
        return self.values.__dlpack__()

    def reshape(self, shape):
        return type(self)(self.machine, self.values.reshape(shape), self.device)

    def __setitem__(self, where, other):
        self.machine.events.append(("assign", self.machine.device))
        self.values[where] = other.values


def strides_in(capsule):
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return ctypes.POINTER(ctypes.c_int64).from_address(tensor + 32)


@pytest.fixture
def cupy(machine, monkeypatch):
    class Device:
        def __init__(self, number):
            self.number, self.entered = number, []

        def __enter__(self):
            self.entered.append(machine.device)
            machine.device = self.number

        def __exit__(self, *_):
            machine.device = self.entered.pop()

    class CuPyArray(DeviceArray):
        """With two of CuPy's habits."""

        def reshape(self, shape):
            values = self.values.reshape(shape)
            is_view = np.shares_memory(values, self.values)
            return CuPyArray(machine, values, self.device if is_view else devices[machine.device])

        def transpose(self, axes):
            return CuPyArray(machine, self.values.transpose(axes), self.device)

        def __dlpack__(self, *, stream=None):
            assert self.device is devices[machine.device]
            capsule = super().__dlpack__(stream=stream)
            strides = strides_in(capsule)
            for k, stride in enumerate(self.values.strides if strides else ()):
                strides[k] = stride % 2**64 // self.dtype.itemsize
            return capsule

    devices = [Device(0), Device(1)]

    def asarray(values):
        is_array = isinstance(values, CuPyArray)
        return values if is_array else CuPyArray(machine, values, devices[machine.device])

    module = SimpleNamespace(
        ndarray=CuPyArray,
        asarray=asarray,
        empty=lambda shape, dtype: asarray(np.empty(shape, dtype)),
        empty_like=lambda like, dtype: asarray(np.empty_like(like.values, dtype)),
        cuda=SimpleNamespace(
            runtime=SimpleNamespace(is_hip=False),
            get_current_stream=lambda: SimpleNamespace(ptr=machine.streams[machine.device]),
        ),
    )
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


@pytest.fixture
def on_second_device(cupy, machine):
    with machine.on(1):
        return cupy.asarray([1, 2, 3, 4])


def test_cupy_runs_on_the_current_stream_of_the_arrays_device(cupy, machine, on_second_device):
    with machine.on(1):
        offsets = cupy.asarray([0, 2, 4])
    result = upsweep.cumsum(on_second_device, by_offsets=offsets)
    assert machine.events == [("export", -1)] * 3 + [("run", 1, 0x200)]
    assert machine.device == 0
    assert isinstance(result, cupy.ndarray)
    assert result.device is on_second_device.device
    assert result.values.tolist() == [1, 3, 3, 7]


def test_marks_on_the_host_are_passed_from_there(machine, on_second_device):
    result = upsweep.cumsum(on_second_device, by_offsets=[0, 2, 4])
    assert machine.events == [("export", -1)] * 2 + [("run", 1, 0x200)]
    assert result.values.tolist() == [1, 3, 3, 7]


def test_a_recurrence_takes_a_single_gain_from_the_host(cupy, machine):
    terms = cupy.asarray([1.0, 2.0, 3.0])
    assert upsweep.recurrence(2, terms).values.tolist() == [1, 4, 11]
    assert machine.events == [("export", -1)] * 2 + [("run", 0, 0x100)]
    assert upsweep.recurrence(terms, terms).values.tolist() == [1, 4, 15]


def test_cupy_negative_strides_and_copies_on_a_device_that_is_not_current(cupy, machine):
    values = np.arange(24).reshape(2, 3, 4)[:, ::-1, :3]
    with machine.on(1):
        a = cupy.asarray(values)
    for name, axis in [("cumsum", 1), ("cumsum", None), ("sum", (0, 2))]:
        result = getattr(upsweep, name)(a, axis)
        np.testing.assert_array_equal(result.values, getattr(np, name)(values, axis))


def test_cupy_reductions_stay_on_the_device(cupy, on_second_device):
    result = upsweep.argmax(on_second_device)
    assert isinstance(result, cupy.ndarray)
    assert (result.shape, result.values) == ((), 3)


def test_cupy_out_that_overlaps_is_assigned_after_the_run(cupy, machine, on_second_device):
    with machine.on(1):
        out = cupy.asarray(on_second_device.values[::-1])
    assert upsweep.cumsum(on_second_device, out=out) is out
    assert machine.events[-2:] == [("run", 1, 0x200), ("assign", 1)]
    assert out.values.tolist() == [1, 3, 6, 10]


def test_refusals(cupy, machine, on_second_device, monkeypatch):
    with pytest.raises(ValueError, match="'cpu' cannot reach an array on a CUDA device"):
        upsweep.cumsum(on_second_device, backend="cpu")
    with pytest.raises(ValueError, match="another argument"):
        upsweep.cumsum(on_second_device, out=cupy.empty(4, int))
    with pytest.raises(TypeError, match="must be a CuPy array"):
        upsweep.cumsum(on_second_device, out=np.empty(4, int))
    with pytest.raises(TypeError, match="only PyTorch, CuPy and JAX"):
        upsweep.cumsum(DeviceArray(machine, [1], 0))
    monkeypatch.setattr(_native, "HAS_CUDA", False)
    with pytest.raises(RuntimeError, match=r"without CUDA.*UPSWEEP_C_CUDA=ON"):
        upsweep.cumsum(on_second_device)
    assert machine.events == []


def test_jax_runs_on_the_stream_that_its_import_names_and_then_waits(machine, monkeypatch):
    class JaxArray(DeviceArray):
        def devices(self):
            return {self.device}

        def block_until_ready(self):
            machine.events.append(("wait",))

    def from_dlpack(producer):
        assert producer.__dlpack_device__() == (CUDA, 1)
        capsule = producer.__dlpack__(stream=0x300)
        host = SimpleNamespace(__dlpack__=lambda **_: capsule)
        return JaxArray(machine, np.from_dlpack(host), 1)

    module = SimpleNamespace(
        Array=JaxArray,
        core=SimpleNamespace(Tracer=()),
        dtypes=SimpleNamespace(canonicalize_dtype=np.dtype),
        dlpack=SimpleNamespace(from_dlpack=from_dlpack),
        numpy=SimpleNamespace(
            empty=lambda shape, dtype, device: JaxArray(machine, np.empty(shape, dtype), device)
        ),
    )
    monkeypatch.setitem(sys.modules, "jax", module)
    result = upsweep.cumsum(JaxArray(machine, [1, 2, 3], 1))
    export = ("export", 0x300)
    assert machine.events == [export, export, ("run", 0, 0x300), export, ("wait",)]
    assert isinstance(result, JaxArray)
    assert result.values.tolist() == [1, 3, 6]


def test_pytorch_runs_on_the_current_stream_of_the_tensors_device(machine, monkeypatch):
    torch = pytest.importorskip("torch")

    class CudaTensor(torch.Tensor):
        device = torch.device("cuda", 1)

        def __dlpack__(self, *, stream=None):
            machine.events.append(("export", machine.device, stream))
            return self.as_subclass(torch.Tensor).__dlpack__()

    def current_stream():
        return SimpleNamespace(cuda_stream=machine.streams[machine.device])

    monkeypatch.setattr(torch.cuda, "device", lambda device: machine.on(device.index))
    monkeypatch.setattr(torch.cuda, "current_stream", current_stream)
    result = upsweep.cummax(torch.tensor([1, 3, 2]).as_subclass(CudaTensor))
    assert machine.events == [("export", 1, -1)] * 2 + [("run", 1, 0x200)]
    assert isinstance(result, CudaTensor)
    assert result.tolist() == [1, 3, 3]


def test_an_unknown_producer_on_the_host_gives_numpy_arrays():
    values = np.arange(4)
    producer = SimpleNamespace(
        __dlpack__=values.__dlpack__, __dlpack_device__=values.__dlpack_device__
    )
    np.testing.assert_array_equal(upsweep.cumsum(producer), np.cumsum(values), strict=True)
