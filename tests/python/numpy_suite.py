"""Runs NumPy's own tests with Upsweep's functions in place of NumPy's, and counts what passes.

The tests come from the installed NumPy. One counts if it calls such a function itself; the calls
that NumPy makes inside its own code are left to NumPy.
"""

import collections
import inspect
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import upsweep

NAMES = {name: name for name in upsweep.__all__ if hasattr(np, name)}
NAMES |= {"amin": "min", "amax": "max"}
FILES = [
    *(
        f"_core/tests/test_{name}.py"
        for name in ("datetime", "half", "multiarray", "numeric", "regression", "ufunc", "umath")
    ),
    *(f"lib/tests/test_{name}.py" for name in ("function_base", "nanfunctions", "regression")),
]
MENTION = re.compile(rf"\b({'|'.join(NAMES)})\b|nanfunc|method")


class Tally:
    def __init__(self):
        self.called = False
        self.passed = 0
        self.failures = collections.defaultdict(list)

    def stand_in(self, theirs, ours):
        def call(*values, **keywords):
            from_test = ".tests.test_" in sys._getframe(1).f_globals["__name__"]
            self.called |= from_test
            return (ours if from_test else theirs)(*values, **keywords)

        call.__name__ = theirs.__name__
        call.__signature__ = inspect.signature(ours)
        return call

    def pytest_collection_modifyitems(self, items):
        mentions = {each.function: None for each in items}
        for function in mentions:
            mentions[function] = MENTION.search(inspect.getsource(function))
        items[:] = [i for i in items if mentions[i.function] or "nanfunctions" in i.nodeid]

    def pytest_runtest_setup(self):
        self.called = False

    def pytest_runtest_logreport(self, report):
        if report.when != "call" or not self.called or report.skipped:
            return
        if report.passed:
            self.passed += 1
        else:
            reason = report.longrepr.reprcrash.message.strip().splitlines()[0][:70]
            self.failures[reason].append(report.nodeid.split("::", 1)[1])


def main():
    tally = Tally()
    for theirs, ours in NAMES.items():
        setattr(np, theirs, tally.stand_in(getattr(np, theirs), getattr(upsweep, ours)))
    root = Path(np.__file__).parent
    quiet = [
        "-c/dev/null",
        "-qq",
        "--tb=no",
        "--no-summary",
        "-pno:cacheprovider",
        f"--rootdir={root}",
    ]
    pytest.main([*quiet, "-m", "not slow", *(str(root / name) for name in FILES)], [tally])
    for reason, tests in sorted(tally.failures.items(), key=lambda each: -len(each[1])):
        print(f"{len(tests):4} {reason}\n       {', '.join(tests[:3])}")
    total = tally.passed + sum(map(len, tally.failures.values()))
    print(f"{tally.passed} of {total} tests of NumPy {np.__version__} pass", end=" ")
    print(f"({tally.passed / total:.1%}).")


if __name__ == "__main__":
    main()
