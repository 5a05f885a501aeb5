"""An agent with no framework, for any server that speaks the Chat Completions API.

export MODEL_URL=http://localhost:11434/v1 MODEL=qwen3    # and MODEL_KEY, if it needs one
python plain_loop.py "Use the skills of example.com to order a lamp"
"""

import json
import os
import sys
import urllib.request
from typing import Any

import skillfetch

Message = dict[str, Any]
MOST_TURNS = 20


def ask(question: object) -> bool:
    return input(f"\n{question}\n\nApprove? [y/N] ").strip().lower() == "y"


def show(call: skillfetch.ToolCall) -> None:
    print(f"-> {call}", file=sys.stderr)


def complete(messages: list[Message], tools: list[skillfetch.Tool]) -> Message:
    functions = [
        {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
        for tool in tools
    ]
    body = {
        "model": os.environ["MODEL"],
        "messages": messages,
        "tools": [{"type": "function", "function": function} for function in functions],
    }
    request = urllib.request.Request(
        f"{os.environ['MODEL_URL']}/chat/completions",
        json.dumps(body).encode(),
        {
            "Content-Type": "application/json",
            "Authorization": f"Bearer {os.environ.get('MODEL_KEY', 'none')}",
        },
    )
    with urllib.request.urlopen(request, timeout=300) as response:
        reply: Message = json.load(response)["choices"][0]["message"]
    return reply


def run(task: str, skills: skillfetch.Toolbox) -> str:
    messages: list[Message] = [{"role": "user", "content": task}]
    for _ in range(MOST_TURNS):
        # An install changes the prompt and the tools, so each turn gets them anew.
        system = {"role": "system", "content": skills.prompt()}
        reply = complete([system, *messages], skills.tools())
        messages.append(reply)
        if not reply.get("tool_calls"):
            return str(reply["content"])
        for call in reply["tool_calls"]:
            result = skills.call(call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.text})
    return f"The model did not finish in {MOST_TURNS} turns."


if __name__ == "__main__":
    if len(sys.argv) < 2 or not {"MODEL", "MODEL_URL"} <= os.environ.keys():
        sys.exit(__doc__)
    # The model chooses the sources, so private hosts stay refused unless you ask for them.
    client = skillfetch.Client(consent=ask, allow_private="--allow-private" in sys.argv[2:])
    answer = run(sys.argv[1], skillfetch.Toolbox(client, approve=ask, before=show))
    print(*map(skillfetch.visible, answer.splitlines()), sep="\n")
