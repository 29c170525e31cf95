import os
import subprocess

import pytest

from archmate.errors import RepositoryError, Stopped
from archmate.events import listening
from archmate.repository.address import without_credentials
from archmate.repository.repository import open_repository

IGNORING = {
    ".gitignore": "/build/\r\n*.gen.txt\r\n",
    "build/out.py": "",
    "app/build/tool.py": "",
    "app/a.gen.txt": "",
    "app/.gitignore": "!keep.gen.txt",
    "app/keep.gen.txt": "",
    "web/node_modules/lib/index.js": "",
}


@pytest.mark.parametrize("in_git", [False, True])
def test_files_are_listed_by_gits_rules(make_repo, in_git):
    root = make_repo(IGNORING)
    if in_git:
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert open_repository(root).paths == [".gitignore", "app/.gitignore", "app/build/tool.py", "app/keep.gen.txt"]


def test_without_git_ignored_source_is_listed_unless_it_was_compiled(make_repo):
    root = make_repo(
        {".gitignore": "*.js\nlocal*"} | dict.fromkeys(["local.py", "src/a.js", "src/a.ts", "src/b.js"], "")
    )
    assert open_repository(root).paths == [".gitignore", "local.py", "src/a.ts", "src/b.js"]


def test_a_folder_that_an_outer_repository_ignores_can_still_be_read(make_repo, commit):
    root = make_repo({".gitignore": "scratch/", "scratch/a.py": ""})
    commit(root)
    assert open_repository(root / "scratch").paths == ["a.py"]


def test_a_repository_inside_another_is_listed_too(make_repo, commit):
    root = make_repo({"a.py": ""})
    commit(root)
    (root / "inner").mkdir()
    (root / "inner/b.py").write_text("")
    commit(root / "inner")
    assert open_repository(root).paths == ["a.py", "inner/b.py"]


def test_the_repositorys_own_git_settings_start_no_program(make_repo, commit, tmp_path):
    root = make_repo({"a.py": ""})
    commit(root)
    subprocess.run(["git", "config", "core.fsmonitor", f"touch {tmp_path / 'ran'} #"], cwd=root, check=True)
    assert open_repository(root).paths == ["a.py"]
    assert not (tmp_path / "ran").exists()


def test_a_link_out_of_the_repository_is_not_followed(make_repo, tmp_path):
    root = make_repo({"docs/intro.md": "inside"})
    (tmp_path / "outside.md").write_text("outside")
    (root / "README.md").symlink_to(tmp_path / "outside.md")
    (root / "INTRO.md").symlink_to("docs/intro.md")
    repository = open_repository(root)
    assert (repository.read("README.md"), repository.read("INTRO.md")) == (None, "inside")
    assert repository.problems == {"README.md": "a link that leaves the repository"}


def test_a_url_is_cloned_and_refreshed(make_repo, commit):
    origin = make_repo({"a.py": ""})
    commit(origin)
    assert open_repository(origin.as_uri()).paths == ["a.py"]
    (origin / "a.py").rename(origin / "b.py")
    commit(origin)
    again = open_repository(origin.as_uri())
    assert (again.name, again.paths) == ("shop-orders", ["b.py"])


@pytest.mark.parametrize("length", [8, 40])
@pytest.mark.parametrize("as_url", [False, True])
def test_a_ref_picks_an_earlier_commit(make_repo, commit, as_url, length):
    origin = make_repo({"a.py": "old"})
    first = commit(origin)
    (origin / "a.py").write_text("new")
    commit(origin)
    assert open_repository(origin.as_uri() if as_url else origin, first[:length]).read("a.py") == "old"
    assert (origin / "a.py").read_text() == "new"


def test_an_interrupted_clone_leaves_nothing(make_repo, commit, home):
    origin = make_repo({"a.py": ""})
    commit(origin)

    def stop(event):
        raise Stopped

    with listening(stop), pytest.raises(Stopped):
        open_repository(origin.as_uri())
    assert [path for path in (home / "cache/clones").iterdir() if path.is_dir()] == []


def test_what_the_cache_has_not_used_for_a_month_is_deleted(make_repo, commit, home, cli):
    root = make_repo({"a.py": ""})
    commit(root)
    used, unused = (open_repository(root.as_uri(), ref).root for ref in (None, "HEAD"))
    assert cli("deps", unused).code == 0
    facts = list(home.glob("cache/facts/*-*"))
    (foreign := used.with_name("notes.txt")).write_text("")
    for entry in home.glob("cache/*/*"):
        os.utime(entry, (0, 0))
    assert cli("deps", root.as_uri()).code == 0
    assert facts
    assert [path for path in (used, unused, foreign, *facts) if path.exists()] == [used, foreign]


def test_a_helper_protocol_is_refused(tmp_path):
    with pytest.raises(RepositoryError, match="not allowed"):
        open_repository(f"ext::touch {tmp_path / 'ran'}")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:s3cret@example.com/a.git", "https://example.com/a.git"),
        ("https://t0ken@example.com/a.git?token=x", "https://example.com/a.git"),
        ("https://me:p@ss/w@example.com/a.git", "https://example.com/a.git"),
        ("https://example.com:8443/@team/a.git", "https://example.com:8443/@team/a.git"),
        ("ssh://git:s3cret@example.com/a.git", "ssh://git@example.com/a.git"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ],
)
def test_credentials_are_taken_out_of_urls(url, shown):
    assert without_credentials(url) == shown


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["{tmp}/missing"], "There is no folder"),
        (["file://{tmp}/missing"], "Cannot clone"),
        (["--", "--upload-pack=x"], "starts with '-'"),
        (["{tmp}"], "no source that Archmate can read"),
        (["{tmp}", "--ref", "v1"], "not in a git repository"),
    ],
)
def test_a_bad_repository_exits_2_with_one_message(cli, tmp_path, words, cause):
    code, out, err = cli("deps", *(word.format(tmp=tmp_path) for word in words))
    assert (code, out) == (2, "")
    assert cause in err.splitlines()[-1]


def test_a_named_pipe_is_never_opened(make_repo, cli):
    root = make_repo({"a.py": ""})
    os.mkfifo(root / "b.py")
    skipped = cli("deps", root, "--format", "json").json["coverage"]["skipped"]
    assert skipped == [{"file": "b.py", "reason": "not a regular file"}]
