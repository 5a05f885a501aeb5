// Usage: node stage.mjs BINARY VERSION DIR
//
// Writes two folders for `npm pack` into DIR: the launcher, and the package of this machine's BINARY.

import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const PLATFORMS = ["darwin", "linux", "win32"].flatMap((os) => [`${os}-arm64`, `${os}-x64`]);

const [binary, version, directory] = process.argv.slice(2);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function stage(folder, program, manifest) {
  const root = join(directory, folder);
  mkdirSync(root, { recursive: true });
  for (const file of [program, ...["README.md", "../../LICENSE-APACHE", "../../LICENSE-MIT"].map(here)]) {
    copyFileSync(file, join(root, basename(file)));
  }
  chmodSync(join(root, basename(program)), 0o755);
  const fields = { name: manifest.name, version, license: "MIT OR Apache-2.0", ...manifest };
  writeFileSync(join(root, "package.json"), `${JSON.stringify(fields, null, 2)}\n`);
}

stage("launcher", here("launcher.js"), {
  name: "skillfetch",
  description: "Find, verify and install Agent Skills",
  keywords: ["agent-skills", "llms-txt", "installer", "mcp"],
  bin: { skillfetch: "launcher.js" },
  engines: { node: ">=18" },
  optionalDependencies: Object.fromEntries(PLATFORMS.map((it) => [`@skillfetch/${it}`, version])),
});

const { platform, arch } = process;
stage("binary", binary, {
  name: `@skillfetch/${platform}-${arch}`,
  description: `The skillfetch binary for ${platform} on ${arch}. Install the package skillfetch.`,
  os: [platform],
  cpu: [arch],
  libc: platform === "linux" ? ["glibc"] : undefined,
  // Yarn would else leave the binary inside a zip file.
  preferUnplugged: true,
});
