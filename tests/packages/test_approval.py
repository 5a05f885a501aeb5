"""What is a yes, in both clients."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import skillfetch
from skillfetch import AsyncClient, Client, Only, Outcome, Review
from support import Site, traces

Add = Callable[..., Outcome]


@pytest.fixture(params=["blocking", "async"])
def add(request: pytest.FixtureRequest, site: Site) -> Add:
    if request.param == "blocking":
        return lambda **keywords: Client(allow_private=True).add(site.url, "*", **keywords)
    client = AsyncClient(allow_private=True)
    return lambda **keywords: asyncio.run(client.add(site.url, "*", **keywords))


class AlwaysEqual:
    def __eq__(self, _: object) -> bool:
        return True


@pytest.fixture(params=["plain", "async"])
def approver(request: pytest.FixtureRequest) -> Callable[[Callable[[], Any]], Any]:
    def make(answer: Callable[[], Any]) -> Any:
        async def later(_: Review) -> Any:
            await asyncio.sleep(0)
            return answer()

        return later if request.param == "async" else lambda _: answer()

    return make


def test_only_an_explicit_approval_is_a_yes(add: Add, approver: Any, project: Path) -> None:
    for answer in [False, None, "no", "yes", 1, ["orders"], AlwaysEqual(), Only(), Only("other")]:
        with pytest.raises(skillfetch.DeclinedError) as caught:
            add(approve=approver(lambda answer=answer: answer))
        assert (caught.value.code, traces(project)) == ("declined", [])
    assert add(approve=approver(lambda: True)).changed == ("orders", "reports")


def test_a_yes_to_some_skills(add: Add, approver: Any, project: Path) -> None:
    outcome = add(approve=approver(lambda: Only("reports")))
    assert (outcome.changed, outcome.declined) == (("reports",), ("orders",))
    assert traces(project) == [project / "skillfetch.lock"]


def test_an_approvers_exception_installs_nothing(add: Add, approver: Any, project: Path) -> None:
    fault = LookupError("the dialog is gone")

    def fail() -> None:
        raise fault

    with pytest.raises(LookupError) as caught:
        add(approve=approver(fail))
    assert (caught.value, traces(project)) == (fault, [])


def test_there_is_no_default_approver(add: Add, site: Site) -> None:
    for keywords in [{}, {"approve": None}, {"approve": True}]:
        with pytest.raises(TypeError, match="approve"):
            add(**keywords)
    assert site.requests == []


def test_the_blocking_client_cannot_await_inside_a_loop(site: Site, project: Path) -> None:
    async def approve(_: Review) -> bool:
        return True

    async def main() -> None:
        Client(allow_private=True).add(site.url, "orders", approve=approve)

    with pytest.raises(TypeError, match="needs AsyncClient"):
        asyncio.run(main())
    assert traces(project) == []


def test_an_approver_may_use_the_client(site: Site) -> None:
    client = Client(allow_private=True)
    assert client.add(site.url, "orders", approve=lambda _: client.list() == ()).changed
