"""Find the Agent Skills of a site, a repository or a folder, and install those that are approved.

    client = skillfetch.Client()
    client.add("example.com", "orders", approve=lambda review: input(f"{review}\\n[y/N] ") == "y")

`Client` and `AsyncClient` have the operations. `Toolbox` and `AsyncToolbox` give them to a model.
"""

from . import _native
from ._asking import Approver, Consent, Only, Question, ScriptApprover, ScriptRequest
from ._audit import (
    Audit,
    AuditedFile,
    AuditedFinding,
    AuditedSkill,
    DenyList,
    Difference,
    Judgement,
    LockedSkill,
    Skipped,
    Unreadable,
    UnusedAcceptance,
)
from ._catalog import Catalog, CatalogSkill, HiddenSkill, Loaded, Page
from ._client import AsyncClient, Client
from ._errors import DeclinedError, Error, NoSkillsError, RefusedError, UsageError
from ._listing import (
    Diagnostic,
    Entry,
    Failure,
    Listing,
    Offer,
    SkillMd,
    Subtree,
    parse_index,
    parse_llms_txt,
    parse_skill_md,
)
from ._native import visible
from ._options import Options, Settings
from ._results import as_dict
from ._review import (
    Destination,
    File,
    FileDiff,
    Finding,
    KeyPin,
    Provenance,
    Reach,
    ReachItem,
    Review,
    Scope,
    Signer,
    SkillReview,
    Tokens,
)
from ._stages import Downloads, InMemory, InstalledSkill, MemorySkill, Outcome, Proposal
from ._toolbox import AsyncToolbox, Tool, Toolbox, ToolCall, ToolResult

__version__: str = _native.VERSION

__all__ = [
    "Approver",
    "AsyncClient",
    "AsyncToolbox",
    "Audit",
    "AuditedFile",
    "AuditedFinding",
    "AuditedSkill",
    "Catalog",
    "CatalogSkill",
    "Client",
    "Consent",
    "DeclinedError",
    "DenyList",
    "Destination",
    "Diagnostic",
    "Difference",
    "Downloads",
    "Entry",
    "Error",
    "Failure",
    "File",
    "FileDiff",
    "Finding",
    "HiddenSkill",
    "InMemory",
    "InstalledSkill",
    "Judgement",
    "KeyPin",
    "Listing",
    "Loaded",
    "LockedSkill",
    "MemorySkill",
    "NoSkillsError",
    "Offer",
    "Only",
    "Options",
    "Outcome",
    "Page",
    "Proposal",
    "Provenance",
    "Question",
    "Reach",
    "ReachItem",
    "RefusedError",
    "Review",
    "Scope",
    "ScriptApprover",
    "ScriptRequest",
    "Settings",
    "Signer",
    "SkillMd",
    "SkillReview",
    "Skipped",
    "Subtree",
    "Tokens",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Toolbox",
    "Unreadable",
    "UnusedAcceptance",
    "UsageError",
    "as_dict",
    "parse_index",
    "parse_llms_txt",
    "parse_skill_md",
    "visible",
]

# Tracebacks then name `skillfetch.RefusedError`, which is what a caller can import.
for _kind in (Error, UsageError, NoSkillsError, DeclinedError, RefusedError):
    _kind.__module__ = __name__
