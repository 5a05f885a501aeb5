"""The fixtures of the packages' tests. `.ci/packages` installs the packages, and runs them."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import Site


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The current folder, in a throwaway home."""
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in os.environ.keys() - {"PATH", "LANG"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    return folder


@pytest.fixture
def site() -> Iterator[Site]:
    """A loopback site with the skills `orders` and `reports`."""
    with Site() as site:
        site.publish("orders", "Call the orders API for $ARGUMENTS.")
        site.publish(
            "reports", "Run the script.", {"scripts/total.sh": '#!/bin/sh\necho "sum $1"\n'}
        )
        yield site


@pytest.fixture
def other_site() -> Iterator[Site]:
    with Site() as site:
        yield site
