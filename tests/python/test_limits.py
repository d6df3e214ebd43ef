"""Values and processes that could give a wrong answer with no error."""

import os
import subprocess
import sys

import numpy as np
import pytest

import upsweep


def run_python(script, **environment):
    command = [sys.executable, "-c", "import numpy as np, upsweep\n" + script]
    environment = {**os.environ, **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_integers_into_floats_take_the_accumulator_of_every_language():
    counts = np.array([2**24, 1, 1, 1, 1], np.int32)
    assert upsweep.cumsum(counts, out=np.empty(5, np.float32))[-1] == 2**24


def test_offsets_that_do_not_fit_are_refused():
    out = np.zeros(2**17 + 1, np.int32)
    with pytest.raises(ValueError, match="does not fit int32"):
        upsweep.offsets(np.full(2**17, 2**17, np.int32), out=out)
    with pytest.raises(ValueError, match="integer counts"):
        upsweep.offsets(np.full(2**17, 2.0**17), out=out)
    assert not out.any()


@pytest.mark.parametrize("initial", [-10, np.int64(-10), np.array(-10), np.float64(-10)])
def test_an_initial_value_never_wraps(initial):
    with pytest.raises(OverflowError):
        upsweep.sum(np.array([1, 2], np.uint8), initial=initial)


def test_a_library_that_turns_flushing_on_changes_no_bit(tmp_path):
    library = tmp_path / "fast.so"
    startup = subprocess.check_output(["cc", "-print-file-name=crtfastmath.o"], text=True).strip()
    if "/" not in startup:
        pytest.skip("this compiler has no start-up code that turns flushing on")
    subprocess.run(["cc", "-shared", startup, "-o", library], check=True)
    done = run_python(
        f"""import ctypes
tiny = np.ones(4, np.uint32).view(np.float32)
ctypes.CDLL({str(library)!r})
print(upsweep.cumsum(tiny).view(np.uint32), np.cumsum(tiny).view(np.uint32)[-1])"""
    )
    assert done.stdout == "[1 2 3 4] 0\n", done.stderr


def test_a_cap_on_threads_must_be_a_number():
    done = run_python("upsweep.sum(np.ones(2**20))", UPSWEEP_THREADS="many")
    assert 'ValueError: upsweep::cpu: UPSWEEP_THREADS is "many"' in done.stderr
