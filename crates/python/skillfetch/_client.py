"""The two clients."""

from . import _operations
from ._jobs import awaitable, blocking


class Client(_operations.Session):
    """Finds, verifies and installs skills. It never prints or prompts.

    A call releases the GIL while it waits, and Ctrl-C ends it. Threads may share one client.
    """

    discover = blocking(_operations.discover)
    download = blocking(_operations.download)
    plan = blocking(_operations.plan)
    plan_update = blocking(_operations.plan_update)
    plan_sync = blocking(_operations.plan_sync)
    plan_remove = blocking(_operations.plan_remove)
    plan_draft = blocking(_operations.plan_draft)
    install = blocking(_operations.install)
    install_reviewed = blocking(_operations.install_reviewed)
    use = blocking(_operations.use)
    add = blocking(_operations.add)
    update = blocking(_operations.update)
    sync = blocking(_operations.sync)
    remove = blocking(_operations.remove)
    list = blocking(_operations.list_installed)
    audit = blocking(_operations.audit)
    catalog = blocking(_operations.catalog)


class AsyncClient(_operations.Session):
    """`Client` for asyncio. Until its approval, a call that is cancelled leaves no trace."""

    discover = awaitable(_operations.discover)
    download = awaitable(_operations.download)
    plan = awaitable(_operations.plan)
    plan_update = awaitable(_operations.plan_update)
    plan_sync = awaitable(_operations.plan_sync)
    plan_remove = awaitable(_operations.plan_remove)
    plan_draft = awaitable(_operations.plan_draft)
    install = awaitable(_operations.install)
    install_reviewed = awaitable(_operations.install_reviewed)
    use = awaitable(_operations.use)
    add = awaitable(_operations.add)
    update = awaitable(_operations.update)
    sync = awaitable(_operations.sync)
    remove = awaitable(_operations.remove)
    list = awaitable(_operations.list_installed)
    audit = awaitable(_operations.audit)
    catalog = awaitable(_operations.catalog)
