import csv
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest

RULES = """
foundation { layered {
    layer("web") { path("web/**") }
    layer("core") { path("core/**") }
    dependency { "web" dependedOn "core" }
} }
"""
CLEAN = {"web/views.py": "import core.orders", "core/orders.py": "", "requirements.txt": "flask==3.0.0"}
DIRTY = CLEAN | {"core/orders.py": "import web.views", "requirements.txt": "flask==2.0.0"}


@pytest.fixture
def fleet(cli, tmp_path):
    (tmp_path / "company.rules").write_text(RULES)

    def run(lines, *options, format="json"):
        (tmp_path / "repos.txt").write_text("\n".join(map(str, lines)), encoding="utf-8")
        return cli("fleet", tmp_path / "repos.txt", "--spec", tmp_path / "company.rules", "--format", format, *options)

    return run


@pytest.fixture
def scripted_git(tmp_path, monkeypatch):
    """Puts a shell line in front of every `git fetch`."""

    def script(line):
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/git").write_text(
            f'#!/bin/sh\ncase "$*" in *" fetch "*) {line};; esac\nexec {shutil.which("git")} "$@"'
        )
        (tmp_path / "bin/git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    return script


def statuses(outcome):
    return [repo["status"] for repo in outcome.json["repos"]]


def test_each_repository_gets_the_findings_of_check(fleet, make_repo, commit, cli, tmp_path):
    dirty = make_repo(DIRTY)
    commit(dirty)
    outcome = fleet(["# services", make_repo(CLEAN), "", f"{dirty.as_uri()} ref=main team=orders  # legacy"])
    assert (statuses(outcome), outcome.code) == (["passed", "failed"], 1)
    (expected,) = cli("check", dirty, "--spec", tmp_path / "company.rules", "--format", "json").json["findings"]
    assert outcome.json["repos"][1]["findings"] == [expected | {"rules": "company"}]
    assert list(outcome.json["libraries"][0]["versions"]) == ["2.0.0", "3.0.0"]


@pytest.mark.parametrize("line", ["{} main Pay", "{},main,Pay", "{}\tmain\tPay", '"{}" TEAM="Pay" Ref = main'])
def test_a_line_can_be_written_as_people_write_it(fleet, make_repo, commit, line):
    commit(repo := make_repo(CLEAN))
    (row,) = fleet(["\ufeffrepo,ref,team\r", line.format(repo) + "\r"]).json["repos"]
    assert (row["status"], row["ref"], row["team"]) == ("passed", "main", "Pay")


def test_a_repositorys_own_rules_add_and_cannot_weaken(fleet, make_repo):
    own = 'ignore("core/**")\nfoundation { project_name { pattern("acme-.*") } }'
    (row,) = fleet([make_repo(DIRTY | {"archmate.rules": own})]).json["repos"]
    found = [(finding["rule"], finding["rules"]) for finding in row["findings"]]
    assert found == [("layer-dependency", "company"), ("project-name", "repository")]


def test_baselined_and_suppressed_findings_are_counted(fleet, make_repo, cli, tmp_path):
    repo = make_repo(DIRTY | {"core/stock.py": "import web.views  # archmate: allow layer-dependency legacy"})
    cli("baseline", repo, "--spec", tmp_path / "company.rules")
    (row,) = fleet([repo]).json["repos"]
    assert (row["status"], row["coverage"]["baselined"], row["coverage"]["suppressed"]) == ("passed", 1, 1)


def test_without_rules_it_is_an_inventory(cli, make_repo, tmp_path):
    (tmp_path / "list").write_text(str(make_repo(DIRTY)))
    (row,) = cli("fleet", tmp_path / "list", "--format", "json").json["repos"]
    assert (row["findings"], list(row["languages"])) == ([], ["python"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ('echo "fatal: cannot read $*" >&2; exit 1', "Cannot clone"),
        ("sleep 60; exit 1", "Stopped after"),
        ("kill -9 $PPID; exit 1", "crashed"),
    ],
)
def test_one_bad_repository_does_not_stop_the_others(fleet, make_repo, scripted_git, home, fault, cause):
    scripted_git(fault)
    outcome = fleet(["https://me:Tig3r@example.invalid/a.git", make_repo(CLEAN)], "--timeout", "6")
    assert (statuses(outcome), outcome.code) == (["error", "passed"], 2)
    assert cause in outcome.json["repos"][0]["error"]
    assert "Tig3r" not in outcome.out + outcome.err + " ".join(map(str, home.rglob("*")))


def test_only_what_changed_is_examined_again(fleet, make_repo, home, tmp_path):
    repos = [make_repo(CLEAN), make_repo(CLEAN)]
    (tmp_path / "earlier.json").write_text(fleet(repos).out)
    shutil.rmtree(home / "cache/facts")
    (repos[1] / "core/orders.py").write_text("import web.views")
    changes = [row["change"] for row in fleet(repos, "--since", tmp_path / "earlier.json").json["repos"]]
    assert changes == [{"was": "passed", "new": 0, "fixed": 0}, {"was": "passed", "new": 1, "fixed": 0}]
    assert len(list((home / "cache/facts").glob("*-dependencies"))) == 1
    (tmp_path / "company.rules").write_text(RULES.replace('"web" dependedOn "core"', '"core" dependedOn "web"'))
    assert statuses(fleet(repos)) == ["failed", "failed"]


def test_names_stay_text_in_the_spreadsheet_and_the_page(fleet, make_repo):
    lines = [f'{make_repo(DIRTY)} team="=1+1<img>"']
    (row,) = csv.DictReader(io.StringIO(fleet(lines, format="csv").out))
    assert (row["team"], row["layer-dependency"]) == ("'=1+1<img>", "1")
    page = fleet(lines, format="html").out
    assert ("<img>" in page, 'href="#repo-0"' in page, 'id="repo-0"' in page) == (False, True, True)


def test_the_page_has_plain_names_commits_totals_and_a_glossary(fleet, make_repo, commit):
    repos = [make_repo(DIRTY, "billing"), make_repo(DIRTY, "orders")]
    commit(repos[0])
    page = fleet(list(map(str, repos)), format="html").out
    rows = [re.sub("<[^>]+>", " ", row).split() for row in page.partition("</table>")[0].split("<tr>")[2:]]
    assert re.match(r"billing working tree on commit \w{12} of \d{4}-\d\d-\d\d failed", " ".join(rows[0]))
    assert (rows[1][0], rows[2]) == ("orders", ["Total", "2", "0", "0"])
    assert "accepted for now" in page


def test_a_cluster_gives_the_same_report_even_when_a_worker_is_killed(
    fleet, make_repo, commit, home, tmp_path, scripted_git
):
    repos = [make_repo(DIRTY if number % 2 else CLEAN) for number in range(5)]
    for repo in repos:
        commit(repo)
    lines = [repo.as_uri() for repo in repos]
    expected = fleet(lines).out
    shutil.rmtree(home / "cache")
    # The first fetch kills the Dask worker that it runs under.
    scripted_git(f"mkdir {tmp_path}/once 2>/dev/null && kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--no-nanny", "--nthreads", "1", *local]
    commands = [["scheduler", "--port", str(port), *local], worker, worker]
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *words], cwd=tmp_path) for words in commands]
    try:
        wait_for_port(port)
        assert json.loads(fleet(lines, "--scheduler", address).out) == json.loads(expected)
        assert [process.poll() for process in processes].count(-9) == 1
    finally:
        for process in processes:
            process.kill()
            process.wait()


def wait_for_port(port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("the scheduler did not start")


@pytest.mark.parametrize(
    "text",
    ["repo,team\n{},Pay", "Our services,,\nTeam,Owner,URL\nPay,someone,{}", "sep=;\nteam;branch;repository\nPay;;{}"],
)
def test_a_header_says_which_column_is_which(fleet, make_repo, text):
    (row,) = fleet([text.format(make_repo(CLEAN))]).json["repos"]
    assert (row["status"], row["ref"], row["team"]) == ("passed", None, "Pay")


@pytest.mark.parametrize("in_git", [False, True])
def test_the_largest_start_first_and_the_report_keeps_the_lists_order(fleet, make_repo, commit, home, in_git):
    sizes = (0, 60, 20)
    repos = [make_repo(CLEAN | {f"core/m{number}.py": "" for number in range(size)}) for size in sizes]
    for repo in repos if in_git else ():
        commit(repo)
    assert [row["repo"] for row in fleet(repos, "--workers", 1).json["repos"]] == list(map(str, repos))
    results = sorted((home / "cache/fleet").glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
    assert [json.loads(file.read_text())["coverage"]["files_read"] for file in results] == [62, 22, 2]
