// What a TypeScript agent does to get a skill, through the official MCP SDK. It starts `skillfetch`
// from the path; docs/packages.md says how to install that.
//
//   npm install @modelcontextprotocol/client tsx
//   npx tsx agent.mts example.com orders

import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [source, name, ...flags] = process.argv.slice(2);
if (source === undefined || name === undefined) {
  console.error("usage: agent.mts SOURCE SKILL [FLAGS OF `skillfetch mcp`]");
  process.exit(2);
}

const terminal = createInterface({ input: process.stdin });
const typedLines = terminal[Symbol.asyncIterator]();
const client = new Client(
  { name: "example-agent", version: "1.0.0" },
  { capabilities: { elicitation: { form: {} } } },
);

// The review comes as a form with one box. Show it to a person; never let the model fill it in.
client.setRequestHandler("elicitation/create", async ({ params }) => {
  console.log(`${params.message}\n\nApprove? [y/N]`);
  const { value } = await typedLines.next();
  return value === "y" ? { action: "accept", content: { approve: true } } : { action: "decline" };
});

await client.connect(
  new StdioClientTransport({
    command: "skillfetch",
    args: ["mcp", ...flags],
    // By default the SDK passes on few variables, and so no proxy and no token.
    env: process.env as Record<string, string>,
  }),
);

/** Runs a tool, prints what the model would be told, and says whether it went well. */
async function call(tool: string, input: Record<string, unknown>): Promise<boolean> {
  // The default of one minute is too short for a person to read a review.
  const result = await client.callTool({ name: tool, arguments: input }, { timeout: 15 * 60_000 });
  for (const block of result.content) {
    console.log(block.type === "text" ? block.text : `[${block.type}]`);
  }
  return !result.isError;
}

try {
  // A model is given these, and makes the calls below itself. An install changes the list.
  const { tools } = await client.listTools();
  console.log(`Tools: ${tools.map((tool) => tool.name).join(", ")}`);
  const isLoaded =
    (await call("discover_skills", { source })) &&
    (await call("install_skill", { source, name })) &&
    (await call("load_skill", { name }));
  process.exitCode = isLoaded ? 0 : 1;
} finally {
  terminal.close();
  await client.close();
}
