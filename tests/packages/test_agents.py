"""The toolbox, the examples and the Python in the docs."""

import asyncio
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
import skillfetch
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from skillfetch import AsyncClient, AsyncToolbox, Client, Only, Toolbox, ToolCall, ToolResult
from support import CHECKOUT, PATIENCE, Site, no, traces, yes

EXAMPLES = CHECKOUT / "crates/python/examples"
LOADED = "Call the orders API for a lamp.\n"


def script(site: Site) -> list[tuple[str, dict[str, str]]]:
    install = ("install_skill", {"source": site.url, "name": "orders"})
    load = ("load_skill", {"name": "orders", "arguments": "a lamp"})
    return [("discover_skills", {"source": site.url}), install, install, load]


def check_results(results: list[str]) -> None:
    discovered, declined, installed, loaded = results
    assert [skill["name"] for skill in json.loads(discovered)["skills"]] == ["orders", "reports"]
    assert declined.startswith("declined")
    assert installed.startswith("Installed orders.")
    assert loaded == LOADED


def test_a_model_in_pydantic_ai_is_declined_then_approved(site: Site, project: Path) -> None:
    calls, results, reviews = script(site), [], []

    def model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        results.extend(it.content for it in messages[-1].parts if it.part_kind == "tool-return")
        is_installed = len(results) >= 3
        assert ("<name>orders</name>" in info.instructions) == is_installed
        assert ("load_skill" in [tool.name for tool in info.function_tools]) == is_installed
        assert bool(traces(project)) == is_installed
        return ModelResponse([ToolCallPart(*calls.pop(0)) if calls else TextPart("Ordered.")])

    async def approve(review: skillfetch.Review) -> bool:
        reviews.append(review)
        return len(reviews) == 2

    make_agent = runpy.run_path(str(EXAMPLES / "pydantic_agent.py"))["make_agent"]
    skills = AsyncToolbox(AsyncClient(allow_private=True), approve=approve)
    assert asyncio.run(make_agent(FunctionModel(model), skills).run("A lamp.")).output == "Ordered."
    check_results(results)
    assert [review.read("orders") for review in reviews] == [site.pages["/orders/SKILL.md"]] * 2


def test_the_plain_loop_runs_against_a_scripted_server(site: Site, other_site: Site) -> None:
    calls, requests = script(site), []

    def complete(request: Any) -> object:
        requests.append(request)
        message = {"role": "assistant", "content": "Ordered."}
        if calls:
            name, arguments = calls.pop(0)
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"id": str(len(calls)), "function": function}]
        return {"choices": [{"message": message}]}

    other_site.on_post = complete
    output = subprocess.check_output(
        [sys.executable, EXAMPLES / "plain_loop.py", "A lamp.", "--allow-private"],
        env=os.environ | {"MODEL": "scripted", "MODEL_URL": other_site.url},
        input="n\ny\n",
        text=True,
        timeout=PATIENCE,
    )
    assert (output.count("Install orders?"), output.split()[-1]) == (2, "Ordered.")
    messages = requests[-1]["messages"]
    assert "<name>orders</name>" in messages[0]["content"]
    check_results([message["content"] for message in messages if message["role"] == "tool"])


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_in_the_docs_runs(
    page: str, site: Site, project: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The loopback site plays example.com, so every client may reach it. Each answer is `y`."""
    session = Client.__base__
    start = session.__init__
    monkeypatch.setattr(session, "__init__", lambda it, **kw: start(it, allow_private=True, **kw))
    monkeypatch.setattr("builtins.input", lambda _: "y")
    names: dict[str, Any] = {}
    for block in re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL):
        exec(block.replace("example.com", site.url), names)
    assert (project / ".agents/skills/orders/SKILL.md").exists()
    assert not names["result"].is_error


def test_without_an_approver_the_model_can_only_read(site: Site) -> None:
    client = Client(allow_private=True)
    skills = Toolbox(client)
    assert (skills.prompt(), skills.tools()) == ("", [])
    for name, arguments in [*script(site)[:2], ("run_skill_script", {}), ("unknown", {})]:
        assert skills.call(name, arguments) == ToolResult(f"usage: there is no tool `{name}`", True)
    assert site.requests == []

    client.add(site.url, "*", approve=yes)
    assert [it.name for it in skills.tools()] == [
        "load_skill",
        "read_skill_resource",
        "search_skills",
    ]
    assert skills.prompt() == client.catalog().to_xml()
    assert "reports" in skills.call("search_skills", {"query": "report"}).text
    read = skills.call("read_skill_resource", {"name": "reports", "resource": "scripts/total.sh"})
    assert read.text.startswith("#!/bin/sh")


def test_a_binary_file_is_named_as_such(site: Site, project: Path) -> None:
    Client(allow_private=True).add(site.url, "orders", approve=yes)
    (project / ".agents/skills/orders/logo.png").write_bytes(b"\x89PNG\0")
    result = Toolbox().call("read_skill_resource", {"name": "orders", "resource": "logo.png"})
    assert (result.is_error, "binary" in result.text) == (True, True)


def test_a_models_mistakes_are_results(site: Site, project: Path) -> None:
    skills = Toolbox(Client(allow_private=True), approve=no)
    with_yes = {"source": site.url, "name": "orders", "approve": True}
    for arguments in [None, "", "{", "[1]", "[" * 100_000, '{"source": "\\ud800"}', with_yes]:
        result = skills.call("install_skill", arguments)
        assert (result.is_error, result.text[:6]) == (True, "usage:")
    assert site.requests == []


def test_a_tool_takes_only_an_explicit_yes(site: Site, project: Path) -> None:
    def install(answer: object) -> ToolResult:
        return Toolbox(Client(allow_private=True), approve=lambda _: answer).call(*script(site)[1])

    assert all(install(answer).is_error for answer in ["yes", 1, None, Only("reports")])
    with pytest.raises(ZeroDivisionError):
        Toolbox(Client(allow_private=True), approve=lambda _: 1 / 0).call(*script(site)[1])
    assert traces(project) == []
    assert not install(Only("orders")).is_error


def test_hooks_see_change_and_stop_calls(site: Site) -> None:
    client, seen = Client(allow_private=True), []
    client.add(site.url, "*", approve=yes)

    def before(call: ToolCall) -> ToolCall | ToolResult:
        if call.arguments["name"] == "reports":
            return ToolResult("Not today.", is_error=True)
        return ToolCall(call.name, {**call.arguments, "arguments": "a lamp"})

    async def after(call: ToolCall, result: ToolResult) -> ToolResult:
        seen.append(call.arguments["arguments"])
        return ToolResult(result.text.upper())

    skills = Toolbox(client, before=before, after=after)
    assert skills.call("load_skill", '{"name": "orders"}').text == LOADED.upper()
    assert skills.call("load_skill", {"name": "reports"}) == ToolResult("Not today.", True)
    with pytest.raises(TypeError, match="not bool"):
        Toolbox(client, before=no).call("load_skill", {"name": "reports"})
    assert (seen, [skill.loads for skill in client.list()]) == (["a lamp"], [1, 0])


def test_a_draft_is_shown_whole_and_can_be_removed(project: Path) -> None:
    client, reviews = Client(), []
    skills = Toolbox(client, approve=lambda review: not reviews.append(review))
    draft = {"name": "deploy", "description": "When deploying.", "instructions": "Migrate first."}
    planned = client.plan_draft(*draft.values()).review
    assert not skills.call("propose_skill", draft).is_error
    for review in [planned, reviews[0]]:
        assert "| Migrate first." in str(review)
        assert review.skills[0].drafted_text.encode() == review.read("deploy")
    assert [skill.publisher for skill in client.list()] == ["agent://draft"]
    assert skills.call("remove_skill", {"name": "deploy"}).text.startswith("Removed deploy.")
    assert client.list() == ()


def test_a_script_runs_after_its_own_approval(site: Site) -> None:
    client, requests = Client(allow_private=True), []
    client.add(site.url, "reports", approve=yes)
    run = ("run_skill_script", {"name": "reports", "script": "scripts/total.sh", "args": ["7"]})
    assert Toolbox(client, approve=yes).call(*run).is_error
    assert Toolbox(client, approve=yes, approve_script=no).call(*run).text.startswith("declined")
    skills = Toolbox(client, approve_script=lambda request: not requests.append(request))
    assert "sum 7" in skills.call(*run).text
    assert [(it.script.name, it.arguments) for it in requests] == [("total.sh", ("7",))]
