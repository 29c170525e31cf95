import subprocess

import pytest

from archmate.errors import UsageError
from archmate.functions.job import Job


@pytest.fixture
def outside(make_repo, commit):
    commit(folder := make_repo({"secret.py": ""}))
    return folder


@pytest.fixture
def root(make_repo):
    return make_repo({}, "served")


@pytest.fixture
def job(root):
    return Job().confined_to([str(root)])


def test_a_bare_repository_inside_opens_under_its_own_name(job, root, outside):
    subprocess.run(["git", "clone", "-q", "--bare", outside, root / "my shop.git"], check=True)
    repository = job.repository((root / "my shop.git").as_uri())
    assert (repository.name, repository.paths) == ("my shop", ["secret.py"])


def test_no_url_or_ref_leads_outside(job, root, outside):
    (root / "link").symlink_to(outside)
    (root / "pointer").mkdir()
    (root / "pointer/.git").write_text(f"gitdir: {outside}/.git")
    up = f"%2e%2e/%2e%2e/{outside.parent.name}/{outside.name}"
    for source, ref in [*((f"{root.as_uri()}/{name}", None) for name in ("link", "pointer", up)), ("pointer", "main")]:
        with pytest.raises(UsageError, match="outside the folders"):
            job.repository(source, ref)


def test_a_served_worktree_has_its_history(outside, tmp_path):
    subprocess.run(["git", "worktree", "add", "-q", tmp_path / "tree"], cwd=outside, check=True)
    assert Job().confined_to([str(tmp_path / "tree")]).repository(".", "main").paths == ["secret.py"]


def test_a_broken_url_is_a_usage_error(job):
    with pytest.raises(UsageError, match="not a valid URL"):
        job.repository("file://[")
