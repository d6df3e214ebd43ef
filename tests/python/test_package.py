"""The functions as Python objects, and the GIL."""

import doctest
import inspect
import pickle
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import upsweep


@pytest.mark.parametrize("name", upsweep.__all__)
def test_functions_can_be_inspected_and_pickled(name):
    function = getattr(upsweep, name)
    assert pickle.loads(pickle.dumps(function)) is function
    parameters = list(inspect.signature(function).parameters)
    for parameter in parameters[1:]:
        assert f"\n{parameter}: " in function.__doc__
    if hasattr(np, name):
        shared = list(inspect.signature(getattr(np, name)).parameters)
        assert parameters[: len(shared)] == shared


@pytest.mark.parametrize("name", upsweep.__all__)
def test_each_function_has_an_example_that_runs(name):
    text, names = getattr(upsweep, name).__doc__, {"np": np, "upsweep": upsweep}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    assert doctest.DocTestRunner().run(example) == (0, 1)


def ordinary_calls(a, out):
    upsweep.cumsum(a)
    upsweep.cumsum(a.T, 0, np.float64, exclusive=True, initial=2)
    upsweep.cummax(a, axis=-1, out=out, reverse=True, threads=1, backend=None)
    upsweep.offsets([1, 2])
    upsweep.sum(a)
    upsweep.min(a, 1, keepdims=True)
    upsweep.argmax(a, axis=0)
    upsweep.nansum(a, where=a > 0)
    upsweep.nanargmin(a.astype(complex), 1)
    upsweep.fill_forward(a.astype("m8[s]"))
    upsweep.cumulative_sum(a, axis=1, include_initial=True)
    upsweep.cumsum(a, 1, by_flags=a[0])
    upsweep.sum(a, 0, by_offsets=np.array([0, 1, 4]))
    upsweep.max(a[0], by_keys=a[1])


def test_ordinary_calls_take_the_shortcut():
    a, out = np.ones((2, 4, 5), np.int32)
    ordinary_calls(a, out)  # the shortcut asks Python once about each mix of types
    entered = []
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code.co_name))
    try:
        ordinary_calls(a, out)
    finally:
        sys.setprofile(None)
    # Before that of cumsum comes one function, for torch.compile to follow.
    assert set(entered) == {"ordinary_calls", "call"}


def test_nothing_leaks():
    a, out = np.ones((2, 4, 5), np.int32)

    def work():
        for _ in range(200):
            ordinary_calls(a, out)
            upsweep.cumsum(a, 1, out=a[::-1])
            upsweep.cumsum(a, 1, initial=1, backend="cpu")

    work()
    watched = [a, out, *map(np.dtype, ["int32", "int64", "float64"])]
    references = [sys.getrefcount(each) for each in watched]
    tracemalloc.start()
    work()
    grown, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [sys.getrefcount(each) for each in watched] == references
    assert grown < 200 * 32


@pytest.mark.parametrize("route", [{}, {"backend": "cpu"}])
def test_other_threads_run_during_a_long_call(route):
    a = np.zeros(2**20, np.int64)
    asked, answered = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: asked.wait() and answered.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only giving up the GIL lets the other thread run
    try:
        other.start()
        asked.set()
        for _ in range(2000):
            upsweep.cumsum(a, out=a, threads=1, **route)
            if answered.is_set():
                break
        ran = answered.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert ran


@pytest.mark.parametrize(("length", "backend"), [(20_000, None), (20_000, "cpu"), (2**20, None)])
def test_python_exits_cleanly_while_daemon_threads_call(length, backend):
    program = f"""if True:
        import threading, time, numpy, upsweep

        def work(a):
            while True:
                upsweep.cumsum(a, backend={backend!r})

        for _ in range(3):
            threading.Thread(target=work, args=[numpy.ones({length})], daemon=True).start()
        time.sleep(0.05)
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
