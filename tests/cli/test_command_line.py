import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from archmate.ui.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
LAYERS = 'foundation { layered { layer("a") { pattern(".*\\\\.api") }; layer("b") { pattern(".*\\\\.domain") } } }'


def archmate(*words, env=(), **options):
    environment = {name: value for name, value in os.environ.items() if name != "ARCHMATE_DEBUG"} | dict(env)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-m", "archmate", *map(str, words)], env=environment, **options)


def test_help_lists_every_command(cli):
    overview = cli("--help").out
    assert [name for name in COMMANDS if f"  {name} " not in overview] == []
    assert cli("--version").out.startswith("archmate 0.")


def test_a_misspelt_command_gets_a_suggestion(cli):
    outcome = cli("chek")
    assert (outcome.code, "`check`" in outcome.err) == (2, True)


def test_the_command_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "scripts/command_reference.py"], encoding="utf-8")
    assert generated == (ROOT / "docs/commands.md").read_text(encoding="utf-8"), "run `make docs`"


def test_bash_completes_commands_and_options(cli):
    script = (
        cli("completion", "bash").out
        + "\nCOMP_WORDS=(archmate check --si); COMP_CWORD=2; _shtab_archmate; echo $COMPREPLY"
    )
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.strip() == "--since"


def test_a_report_is_saved_without_overwriting_unasked(cli, bookshop, tmp_path):
    report = tmp_path / "report.md"
    report.write_text("mine")
    assert (cli("check", bookshop, "--output", report).code, report.read_text()) == (2, "mine")
    assert cli("check", bookshop, "--output", report, "--force").code == 1
    assert "layer-dependency" in report.read_text()


def test_layer_rules_load_nothing_heavy(bookshop):
    imports = archmate("check", bookshop, "--rules", LAYERS, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "archmate.analysis.checking" in loaded
    assert not loaded & {"tree_sitter", "numpy", "onnxruntime", "openai", "fastapi", "msgspec", "pydantic", "asyncio"}


@pytest.mark.parametrize("command", ["intro", "layers", "check", "endpoints", "domain", "deps"])
def test_json_is_the_same_in_every_process(bookshop, command):
    first, second = (archmate(command, bookshop, "--format", "json", env={"PYTHONHASHSEED": seed}) for seed in "12")
    assert first.stdout == second.stdout != b""


def test_a_locale_that_is_not_utf8_changes_nothing(make_repo):
    root = make_repo({"商店/订单.py": "import 商店.库存", "商店/库存.py": ""})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    plain, narrow = (archmate("ask", "介绍一下这个系统", "--repo", root, env=env).stdout for env in ({}, ascii_only))
    assert "覆盖范围".encode() in plain
    assert narrow == plain


def test_a_closed_pipe_ends_it_quietly(bookshop):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = archmate("deps", bookshop, stdout=writer)
    os.close(writer)
    assert (outcome.returncode, outcome.stderr) == (141, b"")


def test_a_home_that_cannot_be_written_costs_only_the_cache(bookshop):
    assert archmate("check", bookshop, env={"ARCHMATE_HOME": os.devnull}).returncode == 1
    assert (
        archmate("ask", "introduce this system", "--repo", bookshop, env={"ARCHMATE_HOME": os.devnull}).returncode == 0
    )


def test_a_full_disk_is_named_and_leaves_the_old_file(bookshop, tmp_path):
    (tmp_path / "report").write_text("old")
    words = ("check", bookshop, "--output", tmp_path / "report", "--force")
    outcome = archmate(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert (outcome.returncode, b"Cannot write" in outcome.stderr) == (2, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir() if file.is_file()] == [("report", "old")]


def test_text_from_a_repository_cannot_drive_the_terminal(cli, make_repo):
    root = make_repo({"README.md": "# Shop\n\nIt sells \x1b]0;title\x07 things to people who want them.", "a.py": ""})
    out = cli("intro", root).out
    assert ("It sells" in out, "\x1b" in out) == (True, False)


@pytest.mark.parametrize("lang", [["--lang", "zh"], ["--lang=zh"]])
def test_the_options_of_every_command_may_stand_before_it(cli, bookshop, tmp_path, lang):
    (config := tmp_path / "empty.toml").touch()
    assert "4 个接口" in cli(*lang, "--config", config, "endpoints", "--", bookshop).out
    assert "absent.toml" in cli(*lang, f"--config={tmp_path}/absent.toml", "endpoints", bookshop).err
