"""Help, progress, devices, verify and the manual's sample."""

import contextlib
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from driver import COMMAND, LONG, devices, need_backend, refusal, run, succeed

MANUAL = (Path(__file__).parents[2] / "docs/cli.md").read_text()
SUBCOMMANDS = ["scan", "fill-forward", "reduce", "argmin", "argmax", "select", "partition"]
SUBCOMMANDS += ["unique", "run-lengths", "devices", "verify"]


def terminal_output(*arguments):
    ours, theirs = pty.openpty()
    with subprocess.Popen([COMMAND, *arguments], stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 0
    return shown.decode()


def test_help_and_version():
    assert re.fullmatch(rb"upsweep \d+\.\d+\.\d+\n", succeed("--version"))
    overview = succeed("--help")
    assert all(name.encode() in overview for name in SUBCOMMANDS)
    alone = run()
    assert (alone.returncode, alone.stderr) == (2, overview)


def test_the_manual_and_the_help_have_the_same_options():
    helps = b"".join(succeed(name, "--help") for name in SUBCOMMANDS).decode()
    assert set(re.findall(r"--[a-z]+", helps)) == set(re.findall(r"--[a-z]+", MANUAL))


def test_the_manuals_sample():
    os.mkdir("bin")
    os.symlink(COMMAND, "bin/upsweep")
    path = os.pathsep.join(["bin", str(Path(sys.executable).parent), os.environ["PATH"]])
    sample = "".join(re.findall(r"```console\n(.*?)```", MANUAL, re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", sample, re.MULTILINE)
    assert len(steps) > 3
    for line, expected in steps:
        environment = {**os.environ, "PATH": path}
        assert subprocess.check_output(line, shell=True, env=environment, text=True) == expected


def test_progress_on_a_terminal_is_erased_before_the_result():
    np.save("in.npy", np.ones(LONG, "int8"))
    shown = terminal_output("reduce", "in.npy")
    percents = [int(number) for number in re.findall(r"(\d+)%", shown)]
    assert len(percents) > 2
    assert percents == sorted(percents)
    assert percents[-1] == 100
    assert shown.endswith(f"\r\x1b[K{LONG}\r\n")


def test_devices():
    assert list(devices()) == ["serial", "cpu", "gpu", "opencl", "metal"]
    assert "thread" in devices()["cpu"]


def test_a_missing_back_end_is_explained_and_nothing_falls_back():
    os.mkdir("no-drivers")
    bare = {**os.environ, "OCL_ICD_VENDORS": "no-drivers", "CUDA_VISIBLE_DEVICES": ""}
    bare.pop("OCL_ICD_FILENAMES", None)
    listing = succeed("devices", env=bare).decode()
    verified = run("verify", "--only", "pinned/float, n = 32", env=bare).stdout.decode()
    np.save("in.npy", np.ones(0))
    for name in ["gpu", "opencl", "metal"] if sys.platform == "linux" else ["gpu"]:
        reason = re.search(rf"^{name} +unavailable: (.+)", listing, re.MULTILINE)[1]
        assert reason in refusal("scan", "in.npy", "out.npy", "--backend", name, env=bare)
        assert reason in refusal("verify", "--backend", name, env=bare)
        assert f"{name}: skipped: {reason}" in verified


@pytest.mark.parametrize("backend", ["serial", "cpu", "gpu", "opencl", "metal"])
def test_verify(backend):
    need_backend(backend)
    done = run("verify", "--backend", backend, "--only", "pinned/float, ")
    assert done.returncode == 0
    origin, subject = done.stdout.decode().splitlines()[:2]
    assert origin.startswith("Upsweep 0.")
    assert origin.endswith(f" {os.uname().release} {os.uname().machine}")
    assert subject.startswith(f"{backend}: ")
    assert done.stdout.endswith(b"  5 passed, 0 failed, 0 skipped\n")
    assert f"{backend}: case 5 of 5\n".encode() in done.stderr


def test_verify_names_each_case_on_a_terminal():
    shown = terminal_output("verify", "--backend", "cpu", "--only", "pinned/float, ")
    assert "\rcpu: case 2 of 5, pinned/float, n = 100\x1b[K" in shown


@pytest.mark.parametrize("prefix", ["no such case", "large/", "huge/"])
def test_verify_does_not_pass_by_running_nothing(prefix):
    assert "no case ran" in refusal("verify", "--backend", "cpu", "--only", prefix)
