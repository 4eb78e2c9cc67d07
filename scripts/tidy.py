"""Runs clang-tidy on C++ files of a built tree: tidy.py FILE... [--extra-arg=FLAG...]

Most of its time would go into parsing the same headers for each file, and it cannot read what gcc
has precompiled. So Clang precompiles them again, for each target that has enough of the files.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

VERSION = 22
FEWEST_FILES = 3


def header_of(command: list[str]) -> str | None:
    return next((word for word in command if word.endswith("/cmake_pch.hxx")), None)


def single_entries(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """A unity file's command stands for each file that it includes."""
    unity = entry["file"]
    arguments = shlex.split(entry["command"])
    files = [unity]
    if "/Unity/" in unity:
        files = re.findall(r'(?m)^#include "(.*)"$', Path(unity).read_text())
    return [
        {
            "directory": entry["directory"],
            "file": file,
            "arguments": [file if word == unity else word for word in arguments],
        }
        for file in files
    ]


def precompile(command: list[str], header: str, output: Path) -> None:
    """The header is copied, since Clang would stumble over gcc's file beside it."""
    copy = output.with_suffix(".h")
    copy.write_text(f'#include "{header}"\n')
    flags = command[1 : command.index(header) - 1]
    own = ["-w", "-fpch-instantiate-templates", "-x", "c++-header", str(copy), "-o", str(output)]
    subprocess.run([f"clang++-{VERSION}", *flags, *own], check=True)


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", done.stdout), end="", flush=True)
    return done.returncode == 0


def main(arguments: list[str], scratch: Path, pool: ThreadPoolExecutor) -> bool:
    options = [word for word in arguments if word.startswith("-")]
    files = [Path(word).resolve() for word in arguments if word.endswith(".cpp")]
    database = json.loads(Path("build/compile_commands.json").read_text())
    entries = [own for entry in database for own in single_entries(entry)]
    users: dict[str, list[list[str]]] = {}
    for entry in entries:
        header = header_of(entry["arguments"])
        if header and Path(entry["file"]).resolve() in files:
            users.setdefault(header, []).append(entry["arguments"])
    builds = []
    for number, (header, commands) in enumerate(users.items()):
        if len(commands) < FEWEST_FILES:
            continue
        output = scratch / f"{number}.pch"
        builds.append(pool.submit(precompile, list(commands[0]), header, output))
        for command in commands:
            at = command.index(header)
            command[at - 1 : at + 1] = ["-include-pch", str(output)]
    for build in builds:
        build.result()
    (scratch / "compile_commands.json").write_text(json.dumps(entries))
    tidy = [f"clang-tidy-{VERSION}", "-p", str(scratch), "--quiet", *options]
    return all(list(pool.map(passes, ([*tidy, str(file)] for file in files))))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as directory,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads,
    ):
        sys.exit(0 if main(sys.argv[1:], Path(directory), threads) else 1)
