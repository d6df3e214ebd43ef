"""Draws the manual's chart from what `./dev bench sums` prints: charts.py FILE DIRECTORY"""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Each row's speeds by contestant, in G elements/s.
Rows = dict[str, dict[str, float]]

OURS, BOUND, PEER = "#0b62a4", "#333333", "#a9b1b9"


def read_rows(text: str) -> Rows:
    rows: Rows = {}
    for line in text.splitlines():
        title, *cells = re.split(r" {2,}", line.strip())
        pairs = [re.fullmatch(r"([a-zA-Z].*) (\d+\.\d+)", cell) for cell in cells]
        if pairs and all(pairs):
            rows.setdefault(title, {}).update({pair[1]: float(pair[2]) for pair in pairs if pair})
    return rows


def matching(rows: Rows, pattern: str) -> Rows:
    found = {title: speeds for title, speeds in rows.items() if re.search(pattern, title)}
    if not found:
        raise LookupError(f"no row matches '{pattern}'")
    return found


def bars(axes: Axes, values: dict[str, float], colours: list[str], places: int) -> None:
    drawn = axes.barh(list(values), list(values.values()), color=colours)
    axes.bar_label(drawn, fmt=f"%.{places}f", padding=3)
    axes.margins(x=0.13, y=0.02)
    axes.invert_yaxis()


def sums(rows: Rows) -> Figure:
    figure = plt.figure(figsize=(8, 2.9))
    for place, name in enumerate(("int32", "float"), 1):
        (speeds,) = matching(rows, rf"^{name} inclusive, 2\^27").values()
        ranked = dict(sorted(speeds.items(), key=lambda pair: -pair[1]))
        axes = figure.add_subplot(1, 2, place)
        bars(axes, ranked, [{"upsweep": OURS, "copy": BOUND}.get(who, PEER) for who in ranked], 1)
        axes.set(title=f"Inclusive sum of $2^{{27}}$ {name}", xlabel="G elements/s")
    return figure


def main(source: Path, directory: Path) -> None:
    plt.rcParams.update(
        {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "font.size": 9,
            "svg.fonttype": "none",
            "svg.hashsalt": "upsweep",
        }
    )
    rows = read_rows(source.read_text())
    directory.mkdir(parents=True, exist_ok=True)
    sums(rows).savefig(directory / "sums.svg", metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    except (OSError, UnicodeError, LookupError) as error:
        sys.exit(f"charts.py needs the output of `./dev bench sums`: {error}")
