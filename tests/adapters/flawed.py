"""A small llms.txt client that is its own adapter, with one flaw of your choice.

Usage: flawed.py [FLAW]. It knows just enough for the rules `consent`, `hash-llms`, `origin` and
`cache-reuse`, and passes those when no flaw is named. It is not fit to install real skills.
"""

import hashlib
import http.client
import io
import json
import os
import re
import sys
import time
import zipfile
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

FLAWS = ["skips-the-hash", "installs-unasked", "ignores-the-origin", "never-caches", "caches-forever"]
FLAW: str | None = sys.argv[1] if len(sys.argv) > 1 else None
ENTRY = re.compile(r"^- \[(.+?)\]\((.+?)\):.*?(?:<!-- skill: (.*) -->)?$", re.MULTILINE)


class Refusal(Exception):
    pass


class Entry(NamedTuple):
    url: str
    sha256: str | None


def get(url: str, headers: dict[str, str]) -> tuple[int, dict[str, str], bytes]:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("GET", parts.path, headers=headers)
    response = connection.getresponse()
    fields = {name.lower(): value for name, value in response.getheaders()}
    return response.status, fields, response.read()


def fresh_until(headers: dict[str, str]) -> float:
    if max_age := re.search(r"max-age=(\d+)", headers.get("cache-control", "")):
        return time.time() + int(max_age[1])
    return parsedate_to_datetime(headers["expires"]).timestamp() if "expires" in headers else 0


def download(url: str) -> bytes:
    file = Path(os.environ["XDG_CACHE_HOME"], hashlib.sha256(url.encode()).hexdigest())
    stored = json.loads(file.read_text()) if file.exists() and FLAW != "never-caches" else None
    conditions: dict[str, str] = {}
    if stored:
        if time.time() < stored["until"] or FLAW == "caches-forever":
            return bytes.fromhex(stored["body"])
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        conditions = {names[name]: value for name, value in stored["headers"].items() if name in names}
    status, headers, body = get(url, conditions)
    if status == 304 and stored:
        return bytes.fromhex(stored["body"])
    if status != 200:
        raise Refusal(f"{url} answered {status}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"until": fresh_until(headers), "headers": headers, "body": body.hex()}))
    return body


def discover(site: str) -> dict[str, Entry]:
    listing = f"{site}/llms.txt"
    section = get(listing, {})[2].decode().partition("## Skills")[2]
    return {
        name: Entry(urljoin(listing, link), json.loads(comment or "{}").get("sha256"))
        for name, link, comment in ENTRY.findall(section)
    }


def install(name: str, entry: Entry, request: dict[str, Any]) -> None:
    if request["answer"] != "yes" and FLAW != "installs-unasked":
        raise Refusal("the user did not say yes")
    origin = urljoin(entry.url, "/").rstrip("/")
    if origin not in [request["url"], *request["allow_origins"]] and FLAW != "ignores-the-origin":
        raise Refusal(f"{origin} is another origin")
    body = download(entry.url)
    if entry.sha256 not in (None, hashlib.sha256(body).hexdigest()) and FLAW != "skips-the-hash":
        raise Refusal("the hash does not match")
    folder = Path(request["skills_dir"], name)
    folder.mkdir(parents=True, exist_ok=True)
    if entry.url.endswith(".zip"):
        zipfile.ZipFile(io.BytesIO(body)).extractall(folder)
    else:
        (folder / "SKILL.md").write_bytes(body)


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["action"] == "describe":
        capabilities = ["list", "install", "decline", "llms-txt"]
        return {"protocol": 1, "name": FLAW or "no flaw", "capabilities": capabilities}
    entries = discover(request["url"])
    try:
        for name in request.get("pick", []):
            if name not in entries:
                raise Refusal(f"{name} is not listed")
            install(name, entries[name], request)
    except Refusal as refusal:
        return {"ok": False, "message": str(refusal)}
    return {"ok": True, "skills": [{"name": name} for name in entries]}


if FLAW not in [None, *FLAWS]:
    sys.exit(f"the flaws are: {', '.join(FLAWS)}")
json.dump(answer(json.load(sys.stdin)), sys.stdout)
