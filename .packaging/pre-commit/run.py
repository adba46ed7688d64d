#!/usr/bin/env python3
"""Runs the wheel of this checkout's version, and installs it beside this file the first time.

pre-commit's own `language: python` needs a Python project at the top of the repository, and there is none.
"""
from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent


def version() -> str:
    manifest = (HERE.parent.parent / "Cargo.toml").read_text(encoding="utf-8")
    return re.findall(r'^version = "(.*)"', manifest, re.MULTILINE)[0]


def installer(scratch: Path) -> list[str]:
    """The command that installs a wheel. An environment that uv made has no pip."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    uv = os.environ.get("UV") or shutil.which("uv")
    if uv:
        return [uv, "pip", "install", "--python", sys.executable]
    venv.create(scratch / "tools", with_pip=True, symlinks=os.name != "nt")
    return [str(scratch / "tools" / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip", "install"]


def install(folder: Path) -> None:
    wanted = f"opcore=={version()}"
    with tempfile.TemporaryDirectory(dir=HERE) as scratch:
        staged = Path(scratch, "installed")
        command = [*installer(Path(scratch)), "--quiet", "--only-binary=:all:", "--target", str(staged), wanted]
        if subprocess.run(command).returncode != 0:
            sys.exit(f"could not install {wanted}; the hook `opcore-sense` builds it from source instead")
        try:
            staged.rename(folder)
        except OSError:
            # Another commit may have installed it meanwhile.
            if not folder.is_dir():
                raise


def main() -> int:
    folder = HERE / "installed"
    if not folder.is_dir():
        install(folder)
    return subprocess.run([str(next(folder.glob("bin/opcore*"))), *sys.argv[1:]]).returncode


if __name__ == "__main__":
    sys.exit(main())
