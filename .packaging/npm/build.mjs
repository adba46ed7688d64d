// Packs the npm packages into target/npm: one for each binary that is given, and the main one.
//
//   node .packaging/npm/build.mjs                           builds for this machine first
//   node .packaging/npm/build.mjs linux-x64=PATH win32-x64=PATH …
import { execFileSync, execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

// The npm account or organisation that owns the platforms' packages.
const SCOPE = "@opcore";
const PLATFORMS = ["linux", "darwin", "win32"].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);

const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "..", "..");
const output = join(root, "target", "npm");

/** @param {string} key */
function fromCargo(key) {
  const manifest = readFileSync(join(root, "Cargo.toml"), "utf8");
  return manifest.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];
}

/** @param {string} platform */
function packageName(platform) {
  return `${SCOPE}/opcore-${platform}`;
}

/** npm accepts a trusted publisher only for a package that names the repository whose workflow is running. */
function repository() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return name ? { type: "git", url: `git+${server ?? "https://github.com"}/${name}.git` } : undefined;
}

/** @param {string} platform */
function binaryName(platform) {
  return platform.startsWith("win32") ? "opcore.exe" : "opcore";
}

/** @returns {string[][]} each platform with the path of its binary */
function binaries() {
  const given = process.argv.slice(2).map((argument) => argument.split(/=(.*)/, 2));
  if (given.length > 0) return given;
  execFileSync("cargo", ["build", "--locked", "--profile", "dist"], { cwd: root, stdio: "inherit" });
  const platform = `${process.platform}-${process.arch}`;
  return [[platform, join(root, "target", "dist", binaryName(platform))]];
}

/**
 * @param {{name: string} & Record<string, unknown>} manifest
 * @param {Record<string, string>} files the source of each file, by its name in the package
 */
function pack(manifest, files) {
  const folder = join(output, basename(manifest.name));
  mkdirSync(join(folder, "bin"), { recursive: true });
  for (const [name, source] of Object.entries(files)) {
    copyFileSync(source, join(folder, name));
    if (name.startsWith("bin/")) chmodSync(join(folder, name), 0o755);
  }
  const shared = {
    version: fromCargo("version"),
    description: fromCargo("description"),
    repository: repository(),
    preferUnplugged: true,
  };
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, ...shared }, null, 2) + "\n");
  execSync("npm pack --silent --pack-destination ..", { cwd: folder, stdio: "inherit" });
}

const built = binaries();
for (const [platform, binary] of built) {
  if (!PLATFORMS.includes(platform) || !binary) {
    console.error(`\`${platform}\` is not PLATFORM=PATH; the platforms are ${PLATFORMS.join(", ")}`);
    process.exit(2);
  }
}
rmSync(output, { recursive: true, force: true });
for (const [platform, binary] of built) {
  const [os, cpu] = platform.split("-");
  const libc = os === "linux" ? ["glibc"] : undefined;
  pack({ name: packageName(platform), os: [os], cpu: [cpu], libc }, { [`bin/${binaryName(platform)}`]: binary });
}
pack(
  {
    name: "opcore",
    bin: { opcore: "bin/opcore.cjs" },
    optionalDependencies: Object.fromEntries(built.map(([platform]) => [packageName(platform), fromCargo("version")])),
  },
  {
    "bin/opcore.cjs": join(here, "launcher.cjs"),
    "README.md": join(root, "README.md"),
  },
);
