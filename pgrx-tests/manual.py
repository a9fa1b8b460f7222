"""The manual's pages, read as code blocks, tables, sections and links."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.cluster import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]

_BLOCK = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
_HEADING = re.compile(r"^(#+) (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    line: int
    language: str
    """`sql` or `sh`."""
    text: str
    output: str | None
    """The `text` block that follows at once: what the last statement or command prints."""


def page(name: str) -> Path:
    return CHECKOUT / "docs" / f"{name}.md"


def languages(path: Path) -> set[str]:
    return {block[2] for block in _BLOCK.finditer(path.read_text())}


def examples(path: Path) -> list[Example]:
    text = path.read_text()
    found = []
    for block in _BLOCK.finditer(text):
        if block[2] in ("sql", "sh"):
            after = _BLOCK.match(text, block.end() + len("\n\n"))
            output = after[3] if after and after[2] == "text" else None
            found.append(Example(text.count("\n", 0, block.start()) + 1, block[2], block[3], output))
    return found


def prose(path: Path) -> str:
    return _BLOCK.sub("", path.read_text())


def sections(path: Path) -> dict[str, str]:
    """The text under each heading, with its subsections, by GitHub's anchor."""
    text = prose(path)
    headings = list(_HEADING.finditer(text))
    found: dict[str, str] = {}
    for index, heading in enumerate(headings):
        ends = (later.start() for later in headings[index + 1 :] if len(later[1]) <= len(heading[1]))
        anchor = re.sub(r"[^\w -]", "", heading[2].lower()).replace(" ", "-")
        found.setdefault(anchor, text[heading.end() : next(ends, len(text))])
    return found


def links(text: str) -> list[str]:
    """The targets that are in the repository."""
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in target]


def follow(origin: Path, link: str) -> str:
    """The section or page that a link leads to. Raises `OSError` or `KeyError` if there is none."""
    name, _, anchor = link.partition("#")
    target = origin.parent / name if name else origin
    target.resolve(strict=True)
    if anchor:
        return sections(target)[anchor]
    return prose(target) if target.suffix == ".md" else ""


def tables(text: str) -> list[list[list[str]]]:
    """The cells of each table, without its header."""
    found = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)
    return [[_cells(line) for line in table.splitlines()[2:]] for table in found]


def rows(text: str) -> list[list[str]]:
    return [row for table in tables(text) for row in table]


def code(text: str) -> list[str]:
    """What stands in backticks."""
    return re.findall(r"`([^`]+)`", text)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
