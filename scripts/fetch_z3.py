#!/usr/bin/env python3
"""Fetches the prebuilt Z3 library from its makers' wheel into .z3/lib, where the build looks for it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().with_name("z3-requirements.txt")
TARGET = REQUIREMENTS.parent.parent / ".z3"
# Written last, so an interrupted run is done again.
FETCHED = TARGET / REQUIREMENTS.name


def main() -> None:
    if FETCHED.exists() and FETCHED.read_bytes() == REQUIREMENTS.read_bytes():
        return
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        pinned = ["--require-hashes", "--only-binary=:all:", "--no-deps", "--requirement", str(REQUIREMENTS)]
        if subprocess.run([*pip, *pinned, "--dest", folder], check=False).returncode != 0:
            sys.exit("pip could not fetch Z3. To compile it instead, build with `--features vendored`.")
        (wheel,) = Path(folder).glob("*.whl")
        shutil.unpack_archive(wheel, folder, "zip")
        shutil.rmtree(TARGET, ignore_errors=True)
        shutil.copytree(Path(folder, "z3", "lib"), TARGET / "lib")
    shutil.copyfile(REQUIREMENTS, FETCHED)


if __name__ == "__main__":
    main()
