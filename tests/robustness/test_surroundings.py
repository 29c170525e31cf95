"""Closed and full streams, Ctrl-C, and odd files."""

import os
import signal
import subprocess
import sys

import pytest

from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.languages.python import dependencies
from archmate.repository.repository import open_repository

ARCHMATE = [sys.executable, "-m", "archmate"]


@pytest.fixture(autouse=True)
def no_tracebacks(home, monkeypatch):
    monkeypatch.delenv("ARCHMATE_DEBUG")


def shell(redirection, *words):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *ARCHMATE, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_closed_output_is_no_fault(bookshop):
    done = shell(">&-", "deps", bookshop)
    assert (done.returncode, done.stderr) == (0, "")


def test_with_standard_error_closed_messages_stay_out_of_the_result(tmp_path):
    done = shell("2>&-", "deps", tmp_path / "missing")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_either_stream_never_passes_for_findings(bookshop):
    assert shell("2>/dev/full", "deps", bookshop / "missing").returncode == 2
    done = shell(">/dev/full", "deps", bookshop)
    assert done.returncode == 2 and "No space left" in done.stderr


def test_ctrl_c_ends_the_mcp_server_while_its_input_is_open(bookshop):
    with subprocess.Popen([*ARCHMATE, "mcp", bookshop], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT


def test_a_pipe_or_device_is_never_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(UsageError, match="not a regular file"):
        write_atomically(pipe, "text")
    assert pipe.is_fifo()


def test_a_parser_that_fails_on_one_file_costs_only_that_file(cli, make_repo, monkeypatch):
    extract = dependencies.extract
    monkeypatch.setattr(dependencies, "extract", lambda text, path: 1 / 0 if path == "odd.py" else extract(text, path))
    result = cli("deps", make_repo({"a.py": "import b", "b.py": "", "odd.py": ""}), "--format", "json").json
    assert [edge["to"] for edge in result["edges"]] == ["b.py"]
    assert "odd.py" in str(result["coverage"]["skipped"])


@pytest.mark.parametrize("broken", ["\\/", "!", "a\\", "[z-a]"])
def test_a_broken_ignore_pattern_matches_nothing_and_the_others_hold(make_repo, broken):
    repo = make_repo({".gitignore": f"{broken}\nc.json\n", "a.py": "", "b.json": "{}", "c.json": "{}"})
    assert open_repository(repo).paths == [".gitignore", "a.py", "b.json"]


def test_a_run_of_kotlin_type_arguments_does_not_hang_the_scan(cli, make_repo):
    repo = make_repo({"A.kt": f"package a\nclass A : b.B()\nval x{'<T>' * 500}\n", "B.kt": "package b\nopen class B"})
    assert [edge["to"] for edge in cli("deps", repo, "--format", "json").json["edges"]] == ["B.kt"]
