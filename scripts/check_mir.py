"""Fails if an optimised build reads a Boolean that nothing sets.

rustc 1.95 drops `flag = a == CONSTANT` when `flag` decides a branch, even if it is also used as a number before that:
https://github.com/rust-lang/rust/issues/158206. Only release builds are affected, so the tests would not notice.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "target" / "mir"


def miscompiled_functions(mir: str) -> Iterator[str]:
    for function in re.split(r"^(?=fn )", mir, flags=re.MULTILINE):
        flags = set(re.findall(r"let (?:mut )?(_\d+): bool;", function))
        read = set(re.findall(r"(?:copy|move) (_\d+)\b", function))
        written = set(re.findall(r"^ +(_\d+) = ", function, flags=re.MULTILINE))
        if (flags & read) - written:
            yield function.partition("\n")[0]


def main() -> None:
    # The fault comes before LLVM, whose passes would only take time.
    settings = {"RUSTFLAGS": "--emit=mir -Cno-prepopulate-passes", "CARGO_PROFILE_RELEASE_LTO": "off"}
    command = ["cargo", "build", "--release", "--locked", "--package=bmc", f"--target-dir={TARGET}"]
    subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=True)
    files = sorted(TARGET.glob("release/deps/*.mir"))
    faults = [f"{file.name}: {name}" for file in files for name in miscompiled_functions(file.read_text("utf-8"))]
    if faults or not files:
        sys.exit("\n".join(faults) or "rustc wrote no MIR")


if __name__ == "__main__":
    main()
