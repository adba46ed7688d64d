#!/usr/bin/env python3
"""Adds what the installed toolchains declare to opcore's lists of built-in names.

    write-builtins.py NODE_MODULES RUST_LIBRARY

Run it with the newest Python, and with the newest `node` and `go` on PATH. NODE_MODULES holds `typescript`, `@types/node`
and `globals`. RUST_LIBRARY is the folder `library` of the `rust-src` component. A name is never dropped, since older
toolchains stay in use.
"""

import builtins
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

LANGUAGES = Path(__file__).resolve().parents[1] / "src/languages"
DECLARATION = r"(?:declare )?(?:abstract )?(?:var|let|const|function|class|interface|type|namespace|enum) ([\w$]+)"


def output(*command: str, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def add(list_name: str, names: Iterable[str]) -> None:
    location = LANGUAGES / list_name
    known = set(location.read_text().split()) if location.exists() else set()
    found = set(names)
    if not found:
        sys.exit(f"found no name for {list_name}")
    lines = textwrap.wrap(" ".join(sorted(known | found)), 140, break_on_hyphens=False, break_long_words=False)
    location.write_text("\n".join(lines) + "\n")
    print(f"{list_name}: {len(found - known)} new, {len(known | found)} in all")


def declared_globals(declarations: Path) -> Iterable[str]:
    """A file with no import or export declares globals at its top. Any file does so under `global`."""
    text = declarations.read_text()
    if not re.search(r"^(import|export)\b", text, re.M):
        yield from re.findall(rf"^{DECLARATION}", text, re.M)
    for indent, block in re.findall(r"^( *)(?:declare )?global \{\n(.*?)^\1\}", text, re.M | re.S):
        yield from re.findall(rf"^{indent} {{4}}{DECLARATION}", block, re.M)


def node_globals(modules: Path) -> Iterable[str]:
    libraries = [*modules.glob("typescript/lib/lib*.d.ts"), *modules.glob("@typescript/*/lib/lib*.d.ts")]
    if not libraries:
        sys.exit(f"found none of TypeScript's libraries in {modules}")
    for declarations in [*libraries, *modules.glob("@types/node/**/*.d.ts")]:
        yield from declared_globals(declarations)
    hosts = "builtin browser worker serviceworker node commonjs jest mocha jasmine vitest bunBuiltin denoBuiltin".split()
    listing = f"const all = require('globals'); console.log({hosts}.flatMap(it => Object.keys(all[it])).join(' '))"
    yield from output("node", "-e", listing, folder=modules.parent).split()


def rust_prelude(library: Path) -> Iterable[str]:
    """Macros are left out, since they have a namespace of their own."""
    for source in library.glob("*/src/prelude/*.rs"):
        code = re.sub(r"//.*", "", source.read_text())
        for path in re.findall(r"pub use crate::((?![^;]*(?:macros|prelude))[a-z]+::[^;]+);", code):
            yield from re.findall(r"\b(?!self\b)(\w+)\s*(?:[,}]|$|::\{self)", path)
    yield from re.findall(r'#\[rustc_doc_primitive = "(bool|char|str|[fiu]\d+|[iu]size)"\]', (library / "core/src/primitive_docs.rs").read_text())


def go_universe() -> Iterable[str]:
    source = Path(output("go", "env", "GOROOT").strip()) / "src/builtin/builtin.go"
    return re.findall(r"^(?:func |type |var |const |\t(?=\w+ += 0))([a-z]\w*)", source.read_text(), re.M)


if len(sys.argv) != 3:
    sys.exit(__doc__)
node_modules, rust_library = (Path(argument).resolve() for argument in sys.argv[1:])
add("node/globals.txt", node_globals(node_modules))
add("node/builtin_modules.txt", output("node", "-p", "require('module').builtinModules.filter(it => it[0] != '_').join(' ')").split())
prototypes = "[Array, String, Number, Map, Set, Promise, Date, RegExp, Function, Error, URL, Response, EventTarget]"
add("node/builtin_members.txt", output("node", "-p", f"{prototypes}.flatMap(it => Object.getOwnPropertyNames(it.prototype)).join(' ')").split())
add("python/builtins.txt", dir(builtins))
kinds = [dict, list, set, frozenset, tuple, str, bytes, bytearray, int, float, complex]
add("python/builtin_members.txt", (name for kind in kinds for name in dir(kind) if not name.startswith("__")))
add("python/standard_modules.txt", sys.stdlib_module_names)
add("go/builtins.txt", go_universe())
add("rust/prelude.txt", rust_prelude(rust_library))
