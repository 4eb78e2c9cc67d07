"""Follows the tutorial: saves its files, and runs its commands in one shell."""

import os
import re
import sys
from pathlib import Path


def test_the_tutorial_works_as_written(root, prefix, run, tmp_path):
    page = (root / "docs/tutorial.md").read_text()
    script, shown = [], []
    blocks = re.findall(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", page, re.DOTALL)
    for name, language, text in blocks:
        if name:
            script.append(f"cat > {name} <<'END'\n{text}END\n")
        elif language == "sh":
            script.append(text)
        else:
            shown += text.splitlines()
    path = os.pathsep.join([f"{prefix}/bin", str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = run(
        "bash",
        "-ec",
        "exec 2>&1\n" + "".join(script),
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
    )

    def without_figures(text):
        return " ".join(re.sub(r"\d+\.\d+|\d+ cases", "", text).split())

    assert shown
    for line in shown:
        assert without_figures(line) in without_figures(printed)
    assert "\n2 1\n" in printed
