"""A Pydantic AI agent that finds skills, installs those that you approve, and uses them.

pip install pydantic-ai
python pydantic_agent.py PROVIDER:MODEL "Use the skills of example.com to order a lamp"
"""

import sys
from typing import Any

import skillfetch
from pydantic_ai import Agent, RunContext, Tool
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models import Model
from pydantic_ai.toolsets import FunctionToolset


def make_agent(model: Model | str, skills: skillfetch.AsyncToolbox) -> Agent[None, str]:
    agent: Agent[None, str] = Agent(model)

    def adapt(tool: skillfetch.Tool) -> Tool[None]:
        async def call(**arguments: Any) -> str:
            result = await skills.call(tool.name, arguments)
            if result.is_error:
                raise ToolFailed(result.text)
            return result.text

        # One at a time, so that two reviews never share the terminal.
        return Tool.from_schema(
            call, tool.name, tool.description, tool.input_schema, sequential=True
        )

    # An install changes the prompt and the tools. Pydantic AI calls these two before each request.
    @agent.instructions
    async def instructions() -> str:
        return await skills.prompt()

    @agent.toolset
    async def toolset(_: RunContext[None]) -> FunctionToolset[None]:
        return FunctionToolset([adapt(tool) for tool in await skills.tools()])

    return agent


def ask(question: object) -> bool:
    # This blocks the loop, which has nothing else to do. In a thread, Ctrl-C could not end `input`.
    return input(f"\n{question}\n\nApprove? [y/N] ").strip().lower() == "y"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    toolbox = skillfetch.AsyncToolbox(skillfetch.AsyncClient(consent=ask), approve=ask)
    output = make_agent(sys.argv[1], toolbox).run_sync(sys.argv[2]).output
    print(*map(skillfetch.visible, output.splitlines()), sep="\n")
