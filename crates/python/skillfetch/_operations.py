"""The operations that `Client` and `AsyncClient` share, each written once as a job."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _catalog, _native
from ._asking import Approver, Consent, deliver, log, question_of, require_callable
from ._audit import Audit
from ._catalog import Catalog
from ._errors import UsageError
from ._jobs import Callback, Job
from ._listing import Entry, Failure, Offer
from ._options import Options, Settings, StrPath
from ._results import converter, load, load_all, require
from ._review import Review, Scope
from ._stages import Downloads, InMemory, InstalledSkill, Outcome, Proposal

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Session:
    """The native client, and the way its calls are followed."""

    def __init__(
        self,
        *,
        cwd: StrPath | None = None,
        home: StrPath | None = None,
        env: Mapping[str, str] | None = None,
        consent: Consent | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        """The project is found from `cwd`. It, `home` and `env` default to this process's own.

        `consent` is asked before a request goes to another origin or a wider scope than the
        source's. Without it, the answer is no.
        """
        if consent is not None:
            require_callable(consent=consent)
        self._consent = consent
        self._cwd = Path(cwd or ".").expanduser().resolve(strict=True)
        self._home = Path(home or "~").expanduser().absolute()
        self._env = dict(os.environ if env is None else env)
        self._settings = settings
        self._open()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(cwd={str(self._cwd)!r})"

    def _open(self) -> None:
        self._opened = _native.Client(self._cwd, self._home, self._env, self._settings)
        self._process = os.getpid()

    @property
    def _handle(self) -> _native.Client:
        # After a fork, the connections are the parent's.
        if self._process != os.getpid():
            self._open()
        return self._opened

    def _follow(self, call: _native.Call, **askers: Callable[[Any], object] | None) -> Job[Any]:
        """Waits for the result of `call`. `askers` answer its prompts, each that of its name."""
        askers["consent"] = self._consent
        try:
            while True:
                step = yield call
                self._log_remarks()
                if isinstance(step, _native.Prompt):
                    ask, question = askers.get(step.kind), question_of(step)
                    deliver(step, question, ask is not None and (yield Callback(ask, (question,))))
                elif step is not None:
                    return step
        finally:
            call.cancel()
            self._log_remarks()

    def _log_remarks(self) -> None:
        for is_warning, text in self._opened.take_remarks():
            log.log(logging.WARNING if is_warning else logging.INFO, "%s", text)


def discover(
    self: Session,
    source: StrPath,
    *,
    ref: str | None = None,
    path: str | None = None,
    full_depth: bool = False,
) -> Job[Offer]:
    """Finds what a site, a repository or a folder offers. A `Path` is always a local one."""
    return _offer(self, self._handle.discover(_typed(source), ref, path, full_depth, ()))


def download(
    self: Session, offer: Offer, *skills: str | Entry, **options: Unpack[Options]
) -> Job[Downloads]:
    """Downloads and verifies `skills` in memory: entries, names, or globs such as `"*"`.

    `options` also hold for the `plan` or the `use` that follows.
    """
    require(Offer, offer=offer)
    names = [skill.url if isinstance(skill, Entry) else skill for skill in skills]
    names += filter(None, [offer._handle.named])
    if not names:
        raise UsageError("usage", "no skill is picked", hint='name some, or pass "*" for all')
    native = yield from self._follow(self._handle.download(offer._handle, names, options))
    return load(Downloads, native.json, _handle=native)


def plan(self: Session, downloads: Downloads) -> Job[Proposal]:
    """Works out what installing `downloads` would change. Nothing is written."""
    require(Downloads, downloads=downloads)
    return _proposal(self, self._handle.plan(downloads._handle))


def plan_update(self: Session, *names: str, **options: Unpack[Options]) -> Job[Proposal]:
    """Downloads what has changed of the skills `names`, or of all, and plans to install it."""
    return _proposal(self, self._handle.plan_update(names, options))


def plan_sync(self: Session, **options: Unpack[Options]) -> Job[Proposal]:
    """Plans to put exactly the locked files in place. What this machine lacks is downloaded."""
    return _proposal(self, self._handle.plan_sync(options))


def plan_remove(self: Session, *names: str, **options: Unpack[Options]) -> Job[Proposal]:
    """Plans to remove the skills `names`; with `agents` or a `folder`, only from those."""
    if not names:
        raise UsageError("usage", "no skill is named")
    return _proposal(self, self._handle.plan_remove(names, options))


def plan_draft(
    self: Session, name: str, description: str, instructions: str, /, **options: Unpack[Options]
) -> Job[Proposal]:
    """Plans to keep a skill that an agent wrote. It can replace only an earlier draft."""
    return _proposal(self, self._handle.plan_draft(name, description, instructions, options))


def install(self: Session, proposal: Proposal, *, approve: Approver) -> Job[Outcome]:
    """Shows the review to `approve`, and carries out what it approves, whole or not at all.

    A no raises `DeclinedError`. If every skill has failed, the first one's error is raised.
    """
    require_callable(approve=approve)
    require(Proposal, proposal=proposal)
    return _outcome(self, self._handle.install(proposal._handle, None), approve)


def install_reviewed(self: Session, proposal: Proposal, digest: str) -> Job[Outcome]:
    """Carries `proposal` out only if its review has the `digest` that a person approved earlier."""
    require(Proposal, proposal=proposal)
    require(str, digest=digest)
    return _outcome(self, self._handle.install(proposal._handle, digest), None)


def use(self: Session, downloads: Downloads, *, approve: Approver) -> Job[InMemory]:
    """Shows `downloads` to `approve` and, on a yes, hands the skills over. Nothing is written."""
    require_callable(approve=approve)
    require(Downloads, downloads=downloads)
    call = self._handle.approve_in_memory(downloads._handle)
    text, files = yield from self._follow(call, review=approve)
    fields = json.loads(text)
    for skill in fields["skills"]:
        skill["_files"] = files
    approved: InMemory = converter(InMemory)(fields)
    _report(approved.failures, has_others=bool(approved.skills))
    return approved


def add(
    self: Session, source: StrPath, *skills: str, approve: Approver, **options: Unpack[Options]
) -> Job[Outcome]:
    """`discover`, `download`, `plan` and `install` in one."""
    require_callable(approve=approve)
    offer = yield from _offer(
        self, self._handle.discover(_typed(source), None, None, False, skills)
    )
    downloads = yield from download(self, offer, *skills, **options)
    return (yield from install(self, (yield from plan(self, downloads)), approve=approve))


def update(
    self: Session, *names: str, approve: Approver, **options: Unpack[Options]
) -> Job[Outcome]:
    """`plan_update` and `install` in one."""
    proposal = yield from plan_update(self, *names, **options)
    return (yield from install(self, proposal, approve=approve))


def sync(self: Session, *, approve: Approver, **options: Unpack[Options]) -> Job[Outcome]:
    """`plan_sync` and `install` in one."""
    return (yield from install(self, (yield from plan_sync(self, **options)), approve=approve))


def remove(
    self: Session, *names: str, approve: Approver, **options: Unpack[Options]
) -> Job[Outcome]:
    """`plan_remove` and `install` in one."""
    proposal = yield from plan_remove(self, *names, **options)
    return (yield from install(self, proposal, approve=approve))


def list_installed(self: Session, *, scope: Scope | None = None) -> Job[tuple[InstalledSkill, ...]]:
    """The installed skills of `scope`, or of both with the project's first."""
    return load_all(InstalledSkill, (yield from self._follow(self._handle.list(scope))))


def audit(
    self: Session, *paths: StrPath, scope: Scope = "project", deny: Iterable[str] = ()
) -> Job[Audit]:
    """Audits the skills below `paths`, or all that an agent would load. See `Audit.passed`."""
    call = self._handle.audit(paths, {"scope": scope, "deny": deny})
    return load(Audit, (yield from self._follow(call)))


def catalog(self: Session, *folders: StrPath) -> Job[Catalog]:
    """The project's and the user's skills as an agent sees them, or else those in `folders`."""
    return _catalog.wrap((yield from self._follow(self._handle.catalog(folders))))


def _typed(source: StrPath) -> str | Path:
    return source if isinstance(source, str) else Path(source)


def _offer(self: Session, call: _native.Call) -> Job[Offer]:
    native = yield from self._follow(call)
    return load(Offer, native.json, _handle=native)


def _proposal(self: Session, call: _native.Call) -> Job[Proposal]:
    native = yield from self._follow(call)
    return Proposal(load(Review, native.json, _files=native.files), native)


def _outcome(self: Session, call: _native.Call, approve: Approver | None) -> Job[Outcome]:
    outcome = load(Outcome, (yield from self._follow(call, review=approve)))
    _report(outcome.failures, has_others=bool(outcome.changed or outcome.unchanged))
    return outcome


def _report(failures: Sequence[Failure], *, has_others: bool) -> None:
    """A failure is never only a field that the caller may forget to read."""
    for failure in failures[0 if has_others else 1 :]:
        log.warning("skipped %s", failure)
    if failures and not has_others:
        raise failures[0].error
