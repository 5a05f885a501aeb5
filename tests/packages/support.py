"""A real site on loopback, and ways to look at the disk."""

import hashlib
import io
import json
import tarfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
INDEX = "/.well-known/agent-skills/index.json"
SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
# Only a test that fails waits this long.
PATIENCE = 60


def yes(_: object) -> bool:
    return True


def no(_: object) -> bool:
    return False


def skill_md(name: str, body: str) -> str:
    return f"---\nname: {name}\ndescription: Use it for {name}.\n---\n{body}\n"


def files_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def traces(project: Path) -> list[Path]:
    """The files in the whole home that come from the skill `orders`, and the lock."""
    files = files_below(project.parent)
    return [it for it in files if b"orders API" in it.read_bytes() or it.name == "skillfetch.lock"]


class Site:
    """Serves `pages` and logs `requests`. A request for the path `stalled` is never answered."""

    def __init__(self) -> None:
        self.pages: dict[str, bytes] = {}
        self.entries: dict[str, dict[str, str]] = {}
        self.requests: list[str] = []
        self.stalled: str | None = None
        self.is_stalling, self.was_hung_up_on = threading.Event(), threading.Event()
        self.on_get: Callable[[str], object] = lambda _: None
        self.on_post: Callable[[Any], object] = lambda _: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> "Site":
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def publish(self, name: str, body: str, files: dict[str, str] | None = None) -> None:
        path, kind, data = f"/{name}/SKILL.md", "skill-md", skill_md(name, body).encode()
        if files:
            path, kind = f"/{name}.tar.gz", "archive"
            data = _archive({"SKILL.md": skill_md(name, body), **files})
        self.pages[path] = data
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.list(name, type=kind, description=f"Use it for {name}.", url=path, digest=digest)

    def list(self, name: str, **fields: str) -> None:
        self.entries[name] = self.entries.get(name, {"name": name}) | fields
        index = {"$schema": SCHEMA, "skills": [*self.entries.values()]}
        self.pages[INDEX] = json.dumps(index).encode()


def _archive(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(text.encode()), 0o755 if text[:2] == "#!" else 0o644
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def _handler(site: Site) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            site.requests.append(self.path)
            site.on_get(self.path)
            if self.path == site.stalled:
                site.is_stalling.set()
                self.rfile.read(1)
                site.was_hung_up_on.set()
            else:
                self.reply(site.pages.get(self.path))

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply(json.dumps(site.on_post(request)).encode())

        def reply(self, body: bytes | None) -> None:
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.send_header("Cache-Control", "no-cache")
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_: object) -> None:
            pass

    return Handler
