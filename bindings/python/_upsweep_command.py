"""Starts the `upsweep` command. It stands outside the package so that NumPy is not imported."""

import ctypes
import os
import signal
import sys
import sysconfig


def main() -> int:
    name = "_native" + sysconfig.get_config_var("EXT_SUFFIX")
    extension = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "upsweep", name))
    if not hasattr(extension, "upsweep_command"):
        sys.exit("upsweep: this package was built without the command")

    # Python takes these over when it starts.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    arguments = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
    return int(extension.upsweep_command(len(sys.argv), arguments))
