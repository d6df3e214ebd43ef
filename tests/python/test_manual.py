"""The manual's Python samples and its links. tests/docs runs its C++ samples."""

import doctest
import importlib.util
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = sorted({*MANUAL, *ROOT.glob("*.md")})
# `./dev python` has these, and `./dev test` may not.
OPTIONAL = ("astropy", "jax", "pandas", "polars", "pyarrow", "torch")

BLOCK = re.compile(r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def samples():
    for page in MANUAL:
        text = read(page)
        for block in BLOCK.finditer(text):
            if block["language"] == "pycon":
                line = text.count("\n", 0, block.start("code"))
                yield pytest.param(page, line, block["code"], id=f"{page.name}:{line}")


@pytest.mark.parametrize(("page", "line", "code"), list(samples()))
def test_the_manuals_samples(page, line, code):
    for package in OPTIONAL:
        is_imported = re.search(rf"\b(import|from) .*\b{package}\b", code)
        if is_imported and importlib.util.find_spec(package) is None:
            pytest.skip(f"needs {package}")
    test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 0
    assert failed == 0


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*)", BLOCK.sub("", read(page)), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", read(page)))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Don't `std::sort`\n## Twice\n## Twice\n```sh\n# comment\n[a](in-a-block)\n```\n"
        "[`a`](#dont-stdsort) [a](page.md#twice-1) [a](https://example.org) `[](int a)`\n"
        "[a](#comment) [a](page.md#twice-2) ![a\nchart](gone.svg)\n"
    )
    assert list(broken_links(page)) == ["#comment", "page.md#twice-2", "gone.svg"]
