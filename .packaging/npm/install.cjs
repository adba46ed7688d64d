// Puts this platform's binary in the place of the launcher, so that a run starts nothing else.
const { chmodSync, copyFileSync, renameSync } = require("node:fs");
const { join } = require("node:path");

const platform = `opcore-${process.platform}-${process.arch}`;
const command = join(__dirname, "bin", "opcore.exe");

let binary;
try {
  binary = require.resolve(`${platform}/bin/${process.platform === "win32" ? "opcore.exe" : "opcore"}`);
} catch {
  console.error(`opcore needs the package ${platform}. Install with optional dependencies, or build it with Cargo.`);
  process.exit(1);
}
// The launcher may be a hard link into a package manager's store, so it is replaced and not overwritten.
copyFileSync(binary, `${command}.new`);
chmodSync(`${command}.new`, 0o755);
renameSync(`${command}.new`, command);
