import os
import subprocess

import pytest
from git_repositories import git, snapshot

from archmate.repository import commits

LOGIC = "def step(x):\n    return x\n" + "step(1)\n" * 120
FILES = {f"{name}/main.py": f"# {name}\n{LOGIC}" for name in ("api", "client", "store", "jobs", "mail", "admin", "cli")}
DAY = 24 * 60 * 60


def record(root, message, *paths, day=1000):
    for path in paths:
        with (root / path).open("a") as file:
            file.write("step(2)\n")
    git(root, "add", "-A")
    date = f"@{1_600_000_000 + day * DAY} +0000"
    environment = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, "commit", "-qm", message], cwd=root, env=environment, check=True)


@pytest.fixture
def project(make_repo):
    """The store has been fixed six times, and the API and its client have changed together five times."""
    root = make_repo(FILES)
    git(root, "init", "-q", "-b", "main")
    record(root, "Start", day=0)
    for _ in range(8):
        record(root, "Long ago", "mail/main.py", day=1)
    for number in range(6):
        record(root, f"Fix lost row {number}", "store/main.py")
    for number in range(5):
        record(root, f"Add field {number}", "api/main.py", "client/main.py")
    return root


def review(cli, *words):
    return cli("review", *words, "--format", "json").json


def test_hotspots_are_of_the_recent_past_and_git_is_only_read(cli, project):
    before = snapshot(project)
    result = review(cli, project)
    assert tuple(result["hotspots"][0][key] for key in ("file", "changes", "fixes")) == (
        "store/main.py",
        6,
        6,
    )
    assert "mail/main.py" not in str(result["hotspots"])
    assert (result["history"]["extent"], result["history"]["commits"], result["gaps"]) == ("whole", 11, [])
    assert next(risk for risk in result["risks"] if risk["kind"] == "hotspot")["members"] == ["store/main.py"]
    assert snapshot(project) == before


def test_files_of_two_modules_that_change_together_are_coupled(risks, project):
    [risk] = risks(project, "change-coupling")
    assert risk["members"] == ["api/main.py", "client/main.py"]
    assert risk["why"].startswith("Neither is seen to import")


def test_a_moved_file_keeps_its_history(cli, project):
    git(project, "mv", "store", "数据 库")
    record(project, "Move the store")
    git(project, "mv", "数据 库/main.py", "数据 库/rows.py")
    record(project, "Rename it")
    assert review(cli, project)["hotspots"][0] | {"lines": 0} == {
        "file": "数据 库/rows.py", "changes": 6, "fixes": 6, "authors": 1, "lines": 0,
    }  # fmt: skip


def test_a_folder_of_a_repository_has_its_own_history(cli, project):
    result = review(cli, project / "store")
    assert (result["history"]["commits"], result["hotspots"][0]["file"]) == (6, "main.py")


def test_a_ref_ends_the_history(cli, project):
    assert [found["file"] for found in review(cli, project, "--ref", "HEAD~5")["hotspots"]] == ["store/main.py"]


def test_empty_commits_and_messages_are_read(cli, project):
    git(project, "commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    (project / "cli/main.py").write_text("x = 1\n")
    git(project, "commit", "-qa", "--allow-empty-message", "-m", "")
    assert "cli/main.py" in [found["file"] for found in review(cli, project)["hotspots"]]


@pytest.mark.parametrize(("depth", "said"), [(1, "were not examined"), (4, "rest on only 3 commits")])
def test_a_shallow_clone_says_that_history_is_missing(cli, project, tmp_path, depth, said):
    git(tmp_path, "clone", "-q", f"--depth={depth}", project.as_uri(), "shallow")
    result = review(cli, tmp_path / "shallow")
    assert result["history"]["extent"] == "shallow"
    assert said in result["gaps"][0]["text"]
    assert result["risks"] == []
    assert git(tmp_path / "shallow", "rev-list", "--count", "HEAD") == str(depth)


def test_a_url_fetches_as_much_history_as_the_period_needs(cli, project, home, monkeypatch):
    monkeypatch.setattr(commits, "_FIRST_DEPTH", 4)
    local = review(cli, project)
    for _ in range(2):
        fetched = review(cli, project.as_uri())
        assert (fetched["risks"], fetched["history"]) == (local["risks"], local["history"])
    [store] = home.glob("cache/clones/*/archmate-clone.git")
    assert git(store, "rev-list", "--count", "refs/archmate/head") == "16"


def test_a_repository_without_a_commit_has_no_history(cli, make_repo):
    root = make_repo(FILES)
    git(root, "init", "-q")
    assert review(cli, root)["history"]["extent"] == "none"


def test_a_hotspot_shows_its_last_fixes_and_small_risks_are_called_minor(cli, project):
    result = review(cli, project)
    hotspot = next(risk for risk in result["risks"] if risk["kind"] == "hotspot")
    assert any("Fix lost row" in place["detail"] for place in hotspot["evidence"])
    assert hotspot["minor"]
    assert result["headline"].startswith("Only minor risks")


def test_a_hotspot_with_no_long_function_gets_a_step_that_stands_alone(cli, project):
    assert "See which part its commits keep changing, and move that" in " ".join(cli("review", project).out.split())
