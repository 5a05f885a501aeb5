#!/usr/bin/env node
// Runs the binary that npm installed for this platform, as if it had been started directly.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const { isatty } = require("node:tty");
const { optionalDependencies } = require("./package.json");

const isWindows = process.platform === "win32";

function fail(message, hint) {
  console.error(`error: ${message}\nhint: ${hint}`);
  process.exit(1);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@skillfetch/${platform}`;
  if (!(name in optionalDependencies)) {
    fail(`skillfetch has no binary for ${platform}`, "build it from source, with cargo");
  }
  try {
    return require.resolve(`${name}/skillfetch${isWindows ? ".exe" : ""}`);
  } catch {
    const needs = process.platform === "linux" ? "; it needs glibc, not musl" : "";
    fail(
      `the package ${name}, which has the binary, is not installed`,
      `install skillfetch again on this machine, without --omit=optional${needs}`,
    );
  }
}

function runAsChild(binary, args) {
  // A terminal sends these to the child itself, and a second Ctrl-C can mean more than the first.
  const hasTerminal = isWindows || isatty(0) || isatty(1);
  const fromKeyboard = ["SIGINT", isWindows ? "SIGBREAK" : "SIGQUIT"];
  const relayed = [...fromKeyboard, "SIGTERM", "SIGHUP"];
  for (const signal of relayed) {
    process.on(signal, () => (hasTerminal && fromKeyboard.includes(signal)) || child.kill(signal));
  }
  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", (cause) => fail(`cannot run ${binary} (${cause.code})`, "install it again"));
  child.on("exit", (code, signal) => {
    // A shell tells a death by a signal from an exit, and only the first stops its loop.
    if (!isWindows && [...relayed, "SIGKILL"].includes(signal)) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(code ?? 128 + signals[signal]);
  });
}

runAsChild(findBinary(), process.argv.slice(2));
