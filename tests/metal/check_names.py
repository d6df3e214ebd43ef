"""Checks our selectors and constants against metal-cpp, Apple's own headers.

Usage: check_names.py WHEEL    A wheel of mlx-metal, which carries those headers.
"""

import re
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEND = re.compile(r"\bsend(?:<[^(]*>)?\((?!object to|\))")


def selector_after(text):
    """The second argument of a call whose arguments start the text."""
    depth = 0
    for place, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        if letter == "," and depth == 0:
            return re.match(r'\s*"([\w:]+)"', text[place + 1 :])[1]
    raise ValueError(f"a message has no selector: {text[:60]}")


def apples_headers(wheel):
    with zipfile.ZipFile(wheel) as files:
        names = [name for name in files.namelist() if re.search(r"metal_cpp/.*\.hpp$", name)]
        return "\n".join(files.read(name).decode() for name in names)


def faults_in(ours, apples):
    selectors = set(re.findall(r'DEF_SEL\(\s*\w+,\s*"([\w:]+)"', apples))
    sent = {selector_after(ours[call.end() :]) for call in SEND.finditer(ours)}
    faults = [f"Apple has no selector {name}" for name in sorted(sent - selectors)]
    constants = re.findall(r"inline constexpr number (\w+) = (\d+);", ours)
    for name, value in constants:
        camel = re.sub(r"(?:^|(?<=[a-z])_)(\w)", lambda start: start[1].upper(), name)
        theirs = re.search(rf"\b{camel} = (\d+),", apples)
        if theirs is None or theirs[1] != value:
            faults.append(f"{name} is not Apple's {camel}")
    return faults, len(sent), len(constants)


def main():
    apples = apples_headers(sys.argv[1])
    sources = [*(ROOT / "src/device/metal").iterdir(), ROOT / "conformance/runners/metal_rig.hpp"]
    ours = "\n".join(path.read_text() for path in sources)
    spoiled = ours.replace('"commit"', '"comit"').replace("status_error = 5", "status_error = 6")
    faults, selectors, constants = faults_in(ours, apples)
    if len(faults_in(spoiled, apples)[0]) != len(faults) + 2:
        faults.append("the check does not notice a wrong selector and a wrong constant")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{selectors} selectors and {constants} constants are Apple's.")


main()
