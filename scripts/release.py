#!/usr/bin/env python3
"""Builds an archive with the binary, Z3, shell completions, examples and docs, and prints its path.

Arguments go to `cargo build`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import fetch_z3

ROOT = Path(__file__).resolve().parent.parent
COMPLETIONS = {
    "bash": "bash-completion/completions/bmc",
    "fish": "fish/vendor_completions.d/bmc.fish",
    "zsh": "zsh/site-functions/_bmc",
}
LICENCE_NAMES = ("LICENSE", "LICENCE", "COPYING", "UNLICENSE", "NOTICE")


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build() -> tuple[Path, set[Path]]:
    """The binary, and the folders of the crates that went into it."""
    options = ["--release", "--locked", "--package=bmc", "--message-format=json-render-diagnostics"]
    lines = output("cargo", "build", *options, *sys.argv[1:])
    artifacts = [message for message in map(json.loads, lines.splitlines()) if "manifest_path" in message]
    (binary,) = (Path(artifact["executable"]) for artifact in artifacts if artifact.get("executable"))
    return binary, {Path(artifact["manifest_path"]).parent for artifact in artifacts}


def notices(crates: set[Path]) -> str:
    """The licences of the code that the archive holds. Z3's wheel comes without its own."""
    mit = (ROOT / "LICENSE-MIT").read_text(encoding="utf-8")
    texts = [f"== Z3 ==\n\nCopyright (c) Microsoft Corporation\n\n{mit[mit.index('Permission') :]}"]
    for crate in sorted(crate for crate in crates if not crate.is_relative_to(ROOT)):
        for path in sorted(crate.rglob("*")):
            if path.is_file() and path.name.upper().startswith(LICENCE_NAMES):
                text = path.read_text(encoding="utf-8", errors="replace")
                texts.append(f"== {path.relative_to(crate.parent)} ==\n\n{text}")
    return "\n".join(texts)


def fill(folder: Path, binary: Path, crates: set[Path]) -> None:
    for name in ["docs", "examples"]:
        shutil.copytree(ROOT / name, folder / name)
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]:
        shutil.copy(ROOT / name, folder)
    (folder / "LICENSES-OF-LIBRARIES").write_text(notices(crates), encoding="utf-8")
    (folder / "bin").mkdir()
    installed = shutil.copy(binary, folder / "bin")
    # The copy without a version serves only the linker.
    shutil.copytree(fetch_z3.TARGET / "lib", folder / "lib", ignore=shutil.ignore_patterns("libz3.so"))
    for shell, name in COMPLETIONS.items():
        path = folder / "share" / name
        path.parent.mkdir(parents=True)
        path.write_text(output(installed, "completions", shell), encoding="utf-8")


def main() -> None:
    fetch_z3.main()
    binary, crates = build()
    name = f"bmc-{output(binary, '--version').split()[1]}-{output('rustc', '--print=host-tuple').strip()}"
    with tempfile.TemporaryDirectory() as stage:
        fill(Path(stage, name), binary, crates)
        print(shutil.make_archive(str(binary.parent / name), "gztar", stage, name))


if __name__ == "__main__":
    main()
