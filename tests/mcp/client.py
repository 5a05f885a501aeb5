"""The official MCP SDK as a client, steered by the Rust tests.

Usage: client.py MODE CAN_ASK SERVER [ARGUMENT...]

Each line of standard input is a JSON command, and gets one line of JSON in reply. When the server
asks the person something, the question is written first and the next line read is the answer, so
a test can look at the disk and the site while the question is open. If CLIENT_ROOTS is set,
the client has roots, and that JSON is its answer when it is asked for them.
"""

import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

import anyio
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.extensions.skills.client import SkillsClientExtension

Json = dict[str, Any]

CURRENT_PROTOCOL = "2026-07-28"


def write(message: Json) -> None:
    print(json.dumps(message), flush=True)


async def read() -> Json | None:
    line = await anyio.to_thread.run_sync(sys.stdin.readline)
    return json.loads(line) if line else None


async def ask_the_test(_context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
    write({"question": params.message})
    return types.ElicitResult.model_validate(await read() or {"action": "cancel"})


async def tell_roots(_context: object) -> types.ListRootsResult:
    return types.ListRootsResult.model_validate_json(os.environ["CLIENT_ROOTS"])


class Notices:
    """The server's notifications, by the name of their type in the SDK."""

    def __init__(self) -> None:
        self._sender, self._receiver = anyio.create_memory_object_stream[object](100)
        self.stream: AsyncIterator[object] = self._receiver

    async def record(self, message: object) -> None:
        await self._sender.send(message)

    async def next_name(self) -> str:
        return type(await anext(self.stream)).__name__


async def read_skills(client: Client) -> Json:
    """Every file of every listed skill, which the SDK checks against its digest and size."""
    skills = client.extension(SkillsClientExtension)
    files: dict[str, list[int]] = {}
    for listed in (await skills.list_skills()).skills:
        skill = (await skills.get_skill(listed.uri)).skill
        assert skill == listed and not isinstance(skill.resources, str)
        for resource in skill.resources:
            file = await skills.read_file(skill, resource.uri)
            files[resource.uri] = list(file.content)
    return files


async def carry_out(command: Json, client: Client, notices: Notices) -> Json:
    match command:
        case {"do": "call", "tool": tool, "arguments": arguments}:
            return (await client.call_tool(tool, arguments)).model_dump(mode="json", by_alias=True)
        case {"do": "list_tools"}:
            return (await client.list_tools()).model_dump(mode="json", by_alias=True)
        case {"do": "list_prompts"}:
            return (await client.list_prompts()).model_dump(mode="json", by_alias=True)
        case {"do": "get_prompt", "name": name, "arguments": arguments}:
            return (await client.get_prompt(name, arguments)).model_dump(mode="json", by_alias=True)
        case {"do": "next_notice"}:
            return {"notice": await notices.next_name()}
        case {"do": "read_skills"}:
            return await read_skills(client)
        case _:
            raise ValueError(f"unknown command {command}")


async def main(mode: str, can_ask: str, program: str, *arguments: str) -> None:
    notices = Notices()
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(
            Client(
                StdioServerParameters(command=program, args=list(arguments), env=dict(os.environ)),
                mode=mode,
                elicitation_callback=ask_the_test if can_ask == "true" else None,
                list_roots_callback=tell_roots if "CLIENT_ROOTS" in os.environ else None,
                message_handler=notices.record,
                extensions=[SkillsClientExtension()],
            )
        )
        if client.protocol_version >= CURRENT_PROTOCOL:
            listening = client.listen(
                tools_list_changed=True, resources_list_changed=True, prompts_list_changed=True
            )
            notices.stream = await stack.enter_async_context(listening)
        write({"protocol": client.protocol_version})
        while command := await read():
            try:
                write(await carry_out(command, client, notices))
            except MCPError as error:
                write({"error": str(error)})


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
