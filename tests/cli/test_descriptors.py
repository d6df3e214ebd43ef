"""The command reads and keeps what it inherits: its standard input, and ignored signals."""

import signal
import socket
import subprocess

import numpy as np
from driver import COMMAND, need_backend, saved, succeed


def test_standard_input_is_read_from_where_it_stands():
    with open("two.npy", "wb") as file:
        file.write(saved(np.array([1, 2])) + saved(np.array([10, 20])))
    with open("two.npy", "rb", buffering=0) as file:
        assert [succeed("reduce", "-", stdin=file) for _ in range(2)] == [b"3\n", b"30\n"]


def test_sockets_that_do_not_block():
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    ones = np.ones(2**18, np.int64)
    with ours, subprocess.Popen([COMMAND, "scan", "-", "-"], stdin=theirs, stdout=theirs) as child:
        theirs.close()
        ours.sendall(saved(ones))
        with ours.makefile("rb") as results:
            assert results.read() == saved(np.cumsum(ones))
    assert child.returncode == 0


def test_an_ignored_signal_stays_ignored_under_opencl():
    need_backend("opencl")
    np.save("in.npy", np.ones(2**20, np.float32))
    command = [COMMAND, "scan", "in.npy", "out.npy", "--backend", "opencl"]
    ignored = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR2)
    before = [signal.signal(number, signal.SIG_IGN) for number in ignored]
    try:
        child = subprocess.Popen(command)
    finally:
        for number, handler in zip(ignored, before, strict=True):
            signal.signal(number, handler)
    while True:
        try:
            assert child.wait(0.005) == 0
            break
        except subprocess.TimeoutExpired:
            for number in ignored:
                child.send_signal(number)
    assert np.load("out.npy")[-1] == 2**20
