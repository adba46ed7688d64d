#!/usr/bin/env node
// Starts this platform's binary. Package managers skip install scripts, so nothing can put the binary here instead.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
// opcore-ignore sense.broken_import: packing writes this manifest
const { optionalDependencies } = require("../package.json");

/** @param {string} cause */
function fail(cause) {
  console.error(`error: ${cause}\n  help: install opcore with its optional dependencies, or build it with Cargo`);
  process.exit(1);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = Object.keys(optionalDependencies).find((name) => name.endsWith(`-${platform}`));
  try {
    return require.resolve(`${name}/bin/${process.platform === "win32" ? "opcore.exe" : "opcore"}`);
  } catch {
    return fail(`opcore's package for ${platform} is not installed`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// An MCP client ends its server with a signal, and only this process would get it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`opcore could not start: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
