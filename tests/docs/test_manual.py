"""Runs the commands and follows the links of every page."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from archmate.ui.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SHELL_BLOCK = re.compile(r"(?ms)^```(?:sh|bash|shell|console|text)\n(.*?)^```")
COMMAND = re.compile(r"(?m)^(?:\$ )?(?:\.venv/bin/)?archmate (.*)\n((?:(?!\$ |archmate ).*\n)*)")
NEVER_END = {"serve", "mcp", "chat", "--scheduler"}
# A page may name the reader's own repository or file, or count on their model.
READERS_OWN = re.compile("There is no folder|No such file or directory|needs a language model")


def commands():
    for page in PAGES:
        for block in SHELL_BLOCK.findall(page.read_text(encoding="utf-8")):
            for line, output in COMMAND.findall(block):
                words = shlex.split(re.split(r" [|>] ", line)[0], comments=True)
                shown = output if block.startswith("$ ") and "examples/" in line else ""
                yield pytest.param(words, shown, id=f"{page.name}: {line[:50]}")


@pytest.fixture
def checkout(bookshop, commit, monkeypatch, fitted_router):
    """The current folder is a repository with an `origin/main`, and has the examples."""
    (bookshop / ".gitignore").write_text("/examples/")
    commit(bookshop)
    subprocess.run(["git", "update-ref", "refs/remotes/origin/main", "HEAD"], cwd=bookshop, check=True)
    shutil.copytree(ROOT / "examples", bookshop / "examples")
    monkeypatch.chdir(bookshop)


@pytest.mark.parametrize(("words", "shown"), list(commands()))
def test_a_documented_command_runs(cli, checkout, words, shown):
    if NEVER_END & set(words):
        assert COMMANDS[words[0]].parser().parse_args(words[1:])
        return
    code, out, err = cli(*words)
    assert code in (0, 1) or (READERS_OWN.search(err) and "examples/" not in " ".join(words)), err
    assert [line for line in shown.splitlines() if line not in err + out and line != "..."] == []


PYTHON = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("python", "graph"))


@pytest.mark.parametrize("code", re.findall(r"(?s)```python\n(.*?)```", PYTHON))
def test_a_python_example_runs(checkout, code):
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = [target for target in re.findall(r"\]\(([^)#]+)", text) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_section_finds_its_heading(page):
    links = re.findall(r"\]\(([^):#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [(file, anchor) for file, anchor in links if anchor not in anchors(page.parent / (file or page.name))] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readme_lists_every_page(readme):
    text = (ROOT / readme).read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/**/*.md") if page.relative_to(ROOT).as_posix() not in text] == []
