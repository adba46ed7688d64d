#!/usr/bin/env python3
"""Runs the wheel of this checkout's version, and installs it beside this file the first time.

pre-commit's own `language: python` needs a Python project at the top of the repository, and there is none.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def version() -> str:
    manifest = (HERE.parent.parent / "Cargo.toml").read_text(encoding="utf-8")
    return re.findall(r'^version = "(.*)"', manifest, re.MULTILINE)[0]


def install(folder: Path) -> None:
    wanted = f"opcore=={version()}"
    with tempfile.TemporaryDirectory(dir=HERE) as scratch:
        staged = Path(scratch, "installed")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target", str(staged), wanted]
        if subprocess.run(pip).returncode != 0:
            sys.exit(f"pip could not install {wanted}; the hook `opcore-sense` builds it from source instead")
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
