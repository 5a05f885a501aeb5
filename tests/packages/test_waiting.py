"""Ctrl-C, cancellation, threads and forks."""

import asyncio
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from skillfetch import AsyncClient, Client, Review
from support import INDEX, PATIENCE, Site, traces, yes

ADD = {
    "blocking": "Client(allow_private=True).add(url, 'orders', approve=approve)",
    "async": "asyncio.run(AsyncClient(allow_private=True).add(url, 'orders', approve=approve))",
}


def python(site: Site, *lines: str) -> subprocess.Popen[str]:
    start = ["import asyncio, os, signal", "from skillfetch import *", f"url = {site.url!r}"]
    # A shell starts its background jobs with this signal ignored.
    start.append("signal.signal(signal.SIGINT, signal.default_int_handler)")
    command = [sys.executable, "-c", "\n".join([*start, *lines])]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("client", ADD)
def test_ctrl_c_ends_a_download(client: str, site: Site, project: Path) -> None:
    site.stalled = "/orders/SKILL.md"
    with python(site, "approve = lambda _: True", ADD[client]) as process:
        assert site.is_stalling.wait(PATIENCE)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, errors.split()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
    # A request that had timed out first would have been tried again.
    assert (site.requests.count(site.stalled), traces(project)) == (1, [])


@pytest.mark.parametrize("client", ADD)
def test_ctrl_c_during_the_review_wins_over_a_yes(client: str, site: Site, project: Path) -> None:
    approve = "approve = lambda _: signal.raise_signal(signal.SIGINT) or True"
    with python(site, approve, ADD[client]) as process:
        process.communicate(timeout=PATIENCE)
    assert (process.returncode, traces(project)) == (-signal.SIGINT, [])


def test_cancelling_drops_the_connection_and_keeps_the_client(site: Site, project: Path) -> None:
    site.stalled = "/orders/SKILL.md"
    limits = {"silence-seconds": 10 * PATIENCE, "request-seconds": 10 * PATIENCE}

    async def main() -> None:
        client = AsyncClient(allow_private=True, limits=limits)
        task = asyncio.create_task(client.add(site.url, "orders", approve=yes))
        assert await asyncio.to_thread(site.is_stalling.wait, PATIENCE)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert await asyncio.to_thread(site.was_hung_up_on.wait, PATIENCE)
        assert traces(project) == []
        assert (await client.add(site.url, "reports", approve=yes)).changed == ("reports",)

    asyncio.run(main())


@pytest.mark.parametrize("is_plain", [True, False])
def test_cancelling_during_the_review_installs_nothing(
    is_plain: bool, site: Site, project: Path
) -> None:
    def cancel(_: Review) -> bool:
        return asyncio.current_task().cancel()

    async def cancel_and_wait(review: Review) -> bool:
        return await asyncio.sleep(PATIENCE, cancel(review))

    approve = cancel if is_plain else cancel_and_wait
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(AsyncClient(allow_private=True).add(site.url, "orders", approve=approve))
    # A later change comes after any commit that the first might have begun.
    Client(allow_private=True).add(site.url, "reports", approve=yes)
    assert traces(project) == [project / "skillfetch.lock"]


def test_the_gil_is_free_during_a_wait(site: Site) -> None:
    """With switching off, the other thread can run only if the wait itself lets go of the GIL."""
    site.stalled = INDEX
    call = Client(allow_private=True)._handle.discover(site.url, None, None, False, ())
    has_run, may_run = [], threading.Event()
    other = threading.Thread(target=lambda: has_run.append(may_run.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(10 * PATIENCE)
    try:
        other.start()
        may_run.set()
        for _ in range(200):
            if has_run or call.wait():
                break
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        call.cancel()
        other.join()


def test_threads_and_tasks_wait_side_by_side(site: Site) -> None:
    # The site answers only once all have asked.
    together = threading.Barrier(4, timeout=PATIENCE)
    site.on_get = lambda path: path == INDEX and together.wait()
    client, async_client = Client(allow_private=True), AsyncClient(allow_private=True)
    with ThreadPoolExecutor(together.parties) as threads:
        offers = list(threads.map(client.discover, [site.url] * together.parties))

    async def main() -> None:
        calls = [async_client.discover(site.url) for _ in range(together.parties)]
        offers.extend(await asyncio.gather(*calls))

    asyncio.run(main())
    assert [len(offer.skills) for offer in offers] == [2] * 8
    assert not together.broken


def test_a_client_works_after_a_fork(site: Site, project: Path) -> None:
    lines = [
        "client = Client(allow_private=True)",
        "client.discover(url)",
        "if os.fork() == 0:",
        "    client.add(url, 'orders', approve=lambda _: True)",
        "    os._exit(0)",
        "assert os.wait()[1] == 0 and client.list()[0].name == 'orders'",
    ]
    with python(site, *lines) as process:
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0, errors
