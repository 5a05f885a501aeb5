// An adapter for the npm package `skills`. Usage: node npm-skills.mjs PATH_OF_SKILLS

import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

/**
 * @param {string[]} words
 * @param {[question: string, keys: string][]} dialogue What the user types, once each is asked.
 * @returns {Promise<{ok: boolean, warned: boolean, message: string}>}
 */
async function skills(words, dialogue = []) {
  const env = { ...process.env, DISABLE_TELEMETRY: "1", DO_NOT_TRACK: "1" };
  const child = spawn(process.argv[2], words, { env });
  let output = "";
  const converse = (/** @type {string} */ text) => {
    output += text;
    if (dialogue.length > 0 && output.includes(dialogue[0][0])) {
      child.stdin.write(dialogue.shift()[1]);
    }
    if (dialogue.length === 0) child.stdin.end();
  };
  converse("");
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", converse);
  const [status, signal] = await once(child, "close");
  if (status !== 0 && status !== 1) throw new Error(`it ended with ${status ?? signal}: ${output}`);
  if (dialogue.length > 0) throw new Error(`it never asked "${dialogue[0][0]}": ${output}`);
  const message = stripVTControlCharacters(output);
  return { ok: status === 0, warned: /^[▲⚠] /m.test(message), message };
}

/**
 * @param {{action: string, url: string, pick: string[], answer: "yes" | "no" | "none"}} request
 * @returns {Promise<object>}
 */
async function answer(request) {
  if (request.action === "describe") {
    const name = `npm skills ${(await skills(["--version"])).message.trim()}`;
    return { protocol: 1, name, capabilities: ["list", "install", "decline", "index"] };
  }
  if (request.action === "list") {
    // It has no JSON output for a website.
    const reply = await skills(["add", request.url, "--list"]);
    const names = [...reply.message.matchAll(/ Skill: (\S+)$/gm)];
    return { ...reply, skills: names.map(([, name]) => ({ name })) };
  }
  // The agent `universal` reads .agents/skills, which is `skills_dir`. `skills` has no option for
  // other origins or for keys.
  const words = ["add", request.url, "--agent", "universal", "--copy", "--skill", ...request.pick];
  if (request.answer === "no") {
    return skills(words, [["Installation scope", "\r"], ["Proceed with installation?", "n"]]);
  }
  return skills(request.answer === "yes" ? [...words, "--yes"] : words);
}

console.log(JSON.stringify(await answer(await json(process.stdin))));
