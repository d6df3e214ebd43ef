"""Uses the installed package, and the command that it put on the path."""

import importlib.metadata
import importlib.resources
import io
import subprocess

import numpy as np

import upsweep


def command(*arguments, given=None):
    return subprocess.check_output(["upsweep", *arguments], input=given)


assert upsweep.__version__ == importlib.metadata.version("upsweep")
for name in ("py.typed", "_native.pyi"):
    assert importlib.resources.files("upsweep").joinpath(name).is_file(), name
files = [file for file in importlib.metadata.files("upsweep") if "__pycache__" not in file.parts]
strays = [file for file in files if "upsweep" not in file.parts[0] and file.name != "upsweep"]
assert not strays, strays
large = [file for file in files if file.locate().stat().st_size > 2**20]
assert len(large) == 1, f"the kernels must be held once: {large}"

assert upsweep.cumsum(np.ones(2**22, np.uint8))[-1] == 2**22
assert upsweep.cumsum([1, 2, 3], by_keys=[0, 0, 1]).tolist() == [1, 3, 3]

assert command("--version").decode() == f"upsweep {upsweep.__version__}\n"
counts = io.BytesIO()
np.save(counts, [3, 1, 4])
assert np.load(io.BytesIO(command("scan", "-", "-", given=counts.getvalue()))).tolist() == [3, 4, 8]
command("verify", "--backend", "cpu", "--only", "pinned/float, n = 32")
[opencl] = [line for line in command("devices").splitlines() if line.startswith(b"opencl")]
assert b"not built" not in opencl, opencl
