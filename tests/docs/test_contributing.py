"""Adds the rule and the function of CONTRIBUTING.md to a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import archmate

GUIDE = Path(__file__).parents[2] / "CONTRIBUTING.md"
FILES = {"long.py": "a = 1\nb = 2\nc = 3\n", "short.py": "a = 1\n"}


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    shutil.copytree(Path(archmate.__file__).parent, folder / "archmate")
    guide = GUIDE.read_text(encoding="utf-8")
    for path, code in re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", guide):
        (folder / "archmate" / path).write_text(code, encoding="utf-8")
    for path, table, row in re.findall(r"```python\n# (\S+), in (\w+)\n(.*)", guide):
        file, opening = folder / "archmate" / path, f"\n{table} = (\n"
        file.write_text(file.read_text("utf-8").replace(opening, f"{opening}    {row},\n"), "utf-8")

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.run(
            [sys.executable, "-m", "archmate", *words], env=environment, capture_output=True, text=True
        )

    return run


def test_a_module_and_a_row_add_a_rule(extended, make_repo):
    outcome = extended("check", make_repo(FILES), "--rules", "foundation { longest_file(2) }")
    assert outcome.returncode == 1
    assert "long-file: 1 error\n  - long.py:1\n    This file has 3 lines" in outcome.stdout


def test_a_module_and_a_row_add_a_function(extended, make_repo):
    assert re.search("largest +List the largest files", extended("--help").stdout)
    report = extended("largest", make_repo(FILES), "--top", "1").stdout
    assert report.split() == ["Files", "Lines", "File", "3", "long.py"]
