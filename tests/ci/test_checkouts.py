"""`--since` and the hook in the kinds of checkout that CI makes."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml
from git_repositories import SHOP, WRONG, follow_advice, git, snapshot, wrong_files

from archmate.repository.repository import open_repository


@pytest.fixture(params=["sha1", "sha256"])
def origin(make_repo, commit, request):
    """Branch `work` adds a wrong import to stock.py. Since it began, main has fixed the one in orders.py."""
    root = make_repo(SHOP)
    git(root, "init", "-qb", "main", f"--object-format={request.param}")
    git(root, "config", "uploadpack.allowFilter", "true")
    commit(root)
    git(root, "branch", "work")
    for branch, file, text in (("work", "stock", WRONG), ("main", "orders", "")):
        git(root, "checkout", "-q", branch)
        (root / f"core/{file}.py").write_text(text)
        commit(root)
        commit(root)
    return root


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)

    def make(origin, *options):
        git(tmp_path, "clone", "-q", *options, origin.as_uri(), "checkout")
        return tmp_path / "checkout"

    return make


@pytest.fixture
def since(cli):
    return lambda root, *more, ref="main": cli("check", root, "--since", ref, "--format", "json", *more)


def test_a_url_is_compared_with_where_the_branch_began(since, origin):
    for _ in range(2):
        assert wrong_files(since(origin.as_uri(), "--ref", "work")) == ["core/stock.py"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give files away")
def test_a_checkout_of_another_user_works(since, origin, clone):
    root = clone(origin, "--branch=work")
    subprocess.run(["chown", "-R", "1234", root], check=True)
    assert wrong_files(since(root)) == ["core/stock.py"]


@pytest.mark.parametrize("ref", ["main", "origin/main"])
@pytest.mark.parametrize(
    "options", ["--depth=1", "--depth=1 --no-single-branch", "--single-branch", "--filter=blob:none", "--filter=tree:0"]
)
def test_an_incomplete_clone_is_told_what_to_fetch_and_that_is_enough(since, origin, clone, options, ref):
    root = clone(origin, "--branch=work", *options.split())
    before = snapshot(root)
    refusal = since(root, ref=ref)
    assert snapshot(root) == before
    follow_advice(refusal)
    assert wrong_files(since(root, ref=ref)) == ["core/stock.py"]


@pytest.mark.parametrize("options", ["--depth=1", "--filter=blob:none"])
def test_an_incomplete_clone_needs_nothing_for_uncommitted_edits(since, origin, clone, options):
    root = clone(origin, options)
    (root / "core/new.py").write_text(WRONG)
    assert wrong_files(since(root, ref="HEAD")) == ["core/new.py"]


def test_a_shallow_clone_of_a_pull_requests_merge_works(since, origin, clone):
    git(origin, "checkout", "-qb", "merged", "main")
    git(origin, "merge", "-q", "--no-edit", "work")
    assert wrong_files(since(clone(origin, "--depth=1", "--no-single-branch"))) == ["core/stock.py"]


@pytest.fixture
def with_submodule(make_repo, commit):
    commit(billing := make_repo({"core/tax.py": WRONG}))
    commit(root := make_repo(SHOP))
    git(root, "submodule", "-q", "add", billing.as_uri(), "billing")
    commit(root)
    return root


def test_a_submodule_is_compared_at_its_recorded_commit(cli, since, with_submodule, commit):
    root = with_submodule
    (root / "billing/core/fees.py").write_text(WRONG)
    commit(root / "billing")
    assert wrong_files(since(root)) == ["billing/core/fees.py"]
    at_main = cli("check", root, "--ref", "main", "--format", "json")
    assert wrong_files(at_main) == ["billing/core/tax.py", "core/orders.py"]


def test_a_shallow_submodule_is_told_what_to_fetch(since, with_submodule, commit, clone):
    root = with_submodule
    commit(Path(git(root / "billing", "remote", "get-url", "origin").removeprefix("file://")))
    git(root / "billing", "pull", "-q")
    commit(root)
    checkout = clone(root, "--recurse-submodules", "--shallow-submodules")
    follow_advice(since(checkout, ref="HEAD~1"))
    assert since(checkout, ref="HEAD~1").code == 0


def test_a_missing_submodule_is_absent_however_the_code_is_reached(with_submodule, clone, tmp_path):
    checkout = clone(with_submodule)
    git(checkout, "archive", "-o", tmp_path / "code.tar", "--prefix=archive/", "HEAD")
    subprocess.run(["tar", "xf", "code.tar"], cwd=tmp_path, check=True)
    for place in ([checkout], [checkout, "main"], [with_submodule.as_uri()], [tmp_path / "archive"]):
        assert list(open_repository(*place).absent) == ["billing"]


def test_what_a_sparse_checkout_leaves_out_is_neither_fixed_nor_removed(since, make_repo, commit, clone):
    api = 'import fastapi, web.views\napp = fastapi.FastAPI()\n@app.get("/a")\ndef a(): ...\n'
    commit(origin := make_repo(SHOP | {"billing/core/tax.py": api}))
    git(origin, "config", "uploadpack.allowFilter", "true")
    root = clone(origin, "--filter=blob:none", "--sparse")
    git(root, "sparse-checkout", "set", "web", "core")
    outcome = since(root)
    assert (outcome.code, outcome.json["since"]["fixed"], outcome.json["since"]["removed_endpoints"]) == (0, [], [])


def test_the_hook_looks_only_at_what_git_tracks(cli, make_repo, commit, monkeypatch):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    words = shlex.split(hook["entry"])[1:]
    commit(root := make_repo(SHOP | {"core/orders.py": ""}))
    monkeypatch.chdir(root)
    (root / "core/scratch.py").write_text(WRONG)
    assert [cli("check").code, cli(*words).code, cli("check").code] == [1, 0, 1]
    git(root, "add", "core/scratch.py")
    assert cli(*words).code == 1
    (root / "core/scratch.py").write_text("")  # fixed, but the fix is not staged
    assert [cli("check").code, cli(*words).code] == [0, 1]
    git(root, "add", "core/scratch.py")
    (root / "core/stock.py").write_text(WRONG)
    assert [cli("check").code, cli(*words).code] == [1, 0]


@pytest.mark.parametrize(("how", "passes"), [([], True), (["-a"], False), (["shop/core/stock.py"], False)])
def test_a_git_hook_checks_what_is_being_committed(make_repo, commit, how, passes):
    commit(root := make_repo({f"shop/{path}": text for path, text in (SHOP | {"core/orders.py": ""}).items()}))
    hook = root / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m archmate check --staged shop\n")
    hook.chmod(0o755)
    (root / "shop/core/stock.py").write_text(WRONG)
    with nullcontext() if passes else pytest.raises(subprocess.CalledProcessError):
        git(root, "commit", "--allow-empty", "-m", "change", *how)


def test_staged_files_are_held_to_rules_and_a_baseline_that_are_not_yet_added(cli, make_repo):
    git(root := make_repo(SHOP), "init", "-q")
    git(root, "add", "core", "web")
    assert cli("check", root, "--staged").code == 1
    cli("baseline", root)
    assert cli("check", root, "--staged").code == 0


def unread(outcome):
    return [finding["file"] for finding in outcome.json["findings"] if finding["rule"] == "unread-source"]


def test_a_missing_submodule_fails_only_the_branch_that_moves_it(since, with_submodule, commit, clone):
    commit(with_submodule / "billing")
    commit(with_submodule)
    root = clone(with_submodule)
    assert [unread(since(root, ref=ref)) for ref in ("HEAD", "HEAD~1")] == [[], ["billing"]]


def test_a_change_outside_the_sparse_checkout_does_not_pass(since, make_repo, commit):
    commit(root := make_repo(SHOP | {"billing/core/tax.py": ""}))
    (root / "billing/core/tax.py").write_text(WRONG)
    commit(root)
    git(root, "sparse-checkout", "set", "web", "core")
    assert [since(root, ref=ref).code for ref in ("HEAD", "HEAD~1")] == [0, 1]


@pytest.mark.parametrize("file", ["core/wide.py", "core/Tax.cs"])
def test_an_edit_to_a_file_that_cannot_be_read_does_not_pass(since, make_repo, commit, file):
    commit(root := make_repo(SHOP | {file: "x = 1".encode("utf-16")}))
    assert unread(since(root)) == []
    (root / file).write_text(WRONG, encoding="utf-16")
    assert unread(since(root)) == [file]


def test_a_moved_submodule_brings_no_new_findings(since, with_submodule, commit):
    git(with_submodule, "mv", "billing", "payments")
    commit(with_submodule)
    assert since(with_submodule, ref="HEAD~1").code == 0


def test_a_clone_that_was_killed_while_fetching_the_ref_is_replaced(since, origin, home):
    since(origin.as_uri(), "--ref", "work")
    (base,) = home.glob("cache/clones/*/*.git/refs/archmate/base")
    base.rename(base.with_suffix(".lock"))
    assert wrong_files(since(origin.as_uri(), "--ref", "work")) == ["core/stock.py"]


def test_a_damaged_checkout_does_not_borrow_the_history_around_it(since, make_repo, commit):
    commit(root := make_repo(SHOP))
    commit(root.parent)
    shutil.rmtree(root / ".git/refs")
    outcome = since(root)
    assert (outcome.code, "damaged" in outcome.err) == (2, True)
