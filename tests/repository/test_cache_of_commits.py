import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from git_repositories import SHOP, git, snapshot, wrong_files

from archmate.repository.repository import open_repository


@pytest.fixture
def origin(make_repo, commit):
    commit(root := make_repo(SHOP))
    return root


@pytest.fixture
def mine(make_repo, commit, monkeypatch):
    """A repository with uncommitted work, and Archmate's home inside it."""
    commit(root := make_repo({"notes.txt": "committed", "app.py": ""}, "mine"))
    (root / "notes.txt").write_text("uncommitted")
    monkeypatch.setenv("ARCHMATE_HOME", str(root / ".archmate"))
    return root


def lose_empty_folders(clones, mine):
    for folder, _, _ in os.walk(clones, topdown=False):
        if not os.listdir(folder):
            os.rmdir(folder)


def empty_every_file(clones, mine):
    for path in clones.rglob("*"):
        if path.is_file():
            path.chmod(0o600)
            path.write_bytes(b"")


def lose_objects_and_files(clones, mine):
    for path in [*clones.glob("*/*/objects/*/*"), *clones.rglob("*.py")]:
        path.unlink()


def lose_refs(clones, mine):
    for folder in clones.glob("*/*/refs"):
        shutil.rmtree(folder)


def edit_and_add(clones, mine):
    for path in clones.rglob("orders.py"):
        path.write_text("")
        path.with_name("extra.py").write_text("import web.views")


def leave_locks(clones, mine):
    for store in clones.glob("*/*.git"):
        for name in ("shallow.lock", "refs/archmate/head.lock"):
            (store / name).touch()


def link(pattern, target):
    def damage(clones, mine):
        for folder in list(clones.glob(pattern)):
            shutil.rmtree(folder)
            folder.symlink_to(mine / target)

    return pytest.param(damage, id=f"link at {pattern}")


@pytest.mark.parametrize("as_url", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        *(lose_empty_folders, empty_every_file, lose_objects_and_files, lose_refs, edit_and_add, leave_locks),
        *(link("*/", "."), link("*/0", "."), link("*/0/core", "."), link("*/*.git", ".git")),
        link("*/*.git/objects", ".git/objects"),
    ],
)
def test_a_damaged_cache_is_repaired_and_the_repository_around_it_untouched(cli, origin, mine, damage, as_url):
    words = ["check", *([origin.as_uri()] if as_url else [origin, "--ref", "main"]), "--format", "json"]
    before = snapshot(mine), snapshot(origin)
    cli(*words)
    damage(mine / ".archmate/cache/clones", mine)
    assert wrong_files(cli(*words)) == ["core/orders.py"]
    assert (snapshot(mine), snapshot(origin)) == before


def test_the_variables_of_a_git_hook_lead_nowhere(cli, origin, mine, monkeypatch):
    before = snapshot(mine)
    places = {"DIR": ".git", "WORK_TREE": ".", "INDEX_FILE": ".git/index", "OBJECT_DIRECTORY": ".git/objects"}
    for name, place in (places | {"COMMON_DIR": ".git", "SHALLOW_FILE": ".git/shallow"}).items():
        monkeypatch.setenv(f"GIT_{name}", str(mine / place))
    assert wrong_files(cli("check", origin.as_uri(), "--format", "json")) == ["core/orders.py"]
    assert cli("check", origin, "--since", "HEAD").code == 0
    assert snapshot(mine) == before


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("in_git", [False, True])
def test_a_cache_inside_the_project_is_not_part_of_it(origin, mine, tmp_path, monkeypatch, in_git, linked):
    if linked:
        (mine / ".archmate").mkdir()
        (tmp_path / "link").symlink_to(mine / ".archmate")
        monkeypatch.setenv("ARCHMATE_HOME", str(tmp_path / "link"))
    assert "core/orders.py" in open_repository(origin.as_uri())
    assert ".py" not in git(mine, "status", "--porcelain", "--untracked-files=all")
    if not in_git:
        shutil.rmtree(mine / ".git")
    assert open_repository(mine).paths == ["app.py", "notes.txt"]


def test_only_the_user_can_enter_a_clone(origin):
    assert open_repository(origin.as_uri()).root.parent.stat().st_mode & 0o077 == 0


def test_moving_to_another_commit_rewrites_only_what_differs(origin, commit):
    def times():
        repository = open_repository(origin, "main")
        return repository.root, {path: (repository.root / path).stat().st_ctime_ns for path in repository.paths}

    root, before = times()
    (origin / "core/stock.py").write_text("level = 2\n")
    shutil.rmtree(origin / "web")
    (origin / "web").write_text("now a file")
    commit(origin)
    same_root, after = times()
    assert (same_root, (root / "core/stock.py").read_text(), (root / "web").is_file()) == (root, "level = 2\n", True)
    assert [path for path in before if before[path] == after.get(path)] == ["archmate.rules", "core/orders.py"]


def test_a_commit_that_is_being_read_is_not_changed_by_another_run(origin, commit):
    held = open_repository(origin, "main")
    commits = {}
    for level in range(2, 6):
        (origin / "core/stock.py").write_text(text := f"level = {level}\n")
        commits[commit(origin)] = text
    subprocess.run([sys.executable, "-m", "archmate", "deps", origin, "--ref", "main"], check=True, capture_output=True)
    with ThreadPoolExecutor(4) as pool:
        others = list(pool.map(lambda ref: open_repository(origin, ref), commits))
    assert [other.read("core/stock.py") for other in others] == list(commits.values())
    assert held.read("core/stock.py") == "level = 1\n"


def test_no_tree_writes_outside_the_cache(origin, tmp_path):
    def make(command, text):
        return subprocess.check_output(["git", *command.split()], cwd=origin, input=text, text=True).strip()

    (outside := tmp_path / "outside").mkdir()
    target = make("hash-object -w --stdin", str(outside))
    folder = make("mktree", f"100644 blob {target}\tplanted.py\n")
    entries = [f"120000 blob {target}\ta", *(f"040000 tree {folder}\t{name}" for name in ("a", "..", ".git"))]
    repository = open_repository(origin, git(origin, "commit-tree", "-m", "odd", make("mktree", "\n".join(entries))))
    assert list(outside.iterdir()) == []
    assert list(repository.root.parent.rglob("planted.py")) == [repository.root / "a/planted.py"]
