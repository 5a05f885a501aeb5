"""Every relative link of the manual leads to a file, and its anchor to a heading."""

import re
from pathlib import Path

import pytest
from support import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "DEVELOPERS.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them. A repeated heading can be linked only in its first place."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_every_relative_link_resolves(page: Path) -> None:
    without_code = re.sub(r"(`+).+?\1", "", prose(page))
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code)
    assert [link for link in links if not resolves(page, link)] == []
