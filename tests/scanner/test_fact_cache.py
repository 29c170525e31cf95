import json
import os
import subprocess
import sys
import tempfile
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanner.samples import ALL_FILES, SAMPLES, facts

from archmate.forking import Fork
from archmate.languages.jvm.resolver import Resolver
from archmate.repository.repository import Repository
from archmate.scanning import cache, memo, resolution, workers
from archmate.store.fingerprint import fingerprint


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    """The cache distrusts a file for some milliseconds after a write, which would make every scan here cold."""
    for module in (cache, memo):
        monkeypatch.setattr(module, "time", mock.Mock(time_ns=lambda: 2**63))


def cold_facts(root):
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, ARCHMATE_HOME=empty):
        return facts(root)


def test_a_warm_scan_extracts_only_what_changed(make_repo):
    root = make_repo(ALL_FILES)
    facts(root)
    (root / "web/Page.py").write_text("import sys\n")
    with mock.patch.object(workers, "extract", wraps=workers.extract) as extract:
        facts(root)
    assert {call.args[-1] for call in extract.call_args_list} == {"web/Page.py"}


def test_an_edit_that_concerns_no_other_file_is_resolved_alone(make_repo):
    root = make_repo(ALL_FILES)
    facts(root)
    (root / "web/Page.java").write_text("package web;\n\nimport db.Table;\nclass Page {}\n")
    with mock.patch.object(Resolver, "resolve", autospec=True, side_effect=Resolver.resolve) as resolve:
        edges = facts(root)[1]
    assert [call.args[1].path for call in resolve.call_args_list] == ["web/Page.java"]
    assert [edge[1:3] for edge in edges if edge.source == "web/Page.java"] == [("db/Table.kt", 3)]


def test_a_small_edit_to_a_large_repository_is_seen(make_repo):
    root = make_repo({f"a/T{number}.java": f"package a; class T{number} {{}}" for number in range(600)})
    facts(root)
    for used in ("T1", "T22"):
        (root / "a/T0.java").write_text(f"package a; class T0 {{ {used} field; }}")
        assert [edge.target for edge in facts(root)[1]] == [f"a/{used}.java"]


def test_a_settings_file_that_only_another_process_read_still_counts(make_repo, monkeypatch):
    def in_another_process(work, paths, *_):
        return Fork(lambda: {path: work(path) for path in paths}).result()

    monkeypatch.setattr(resolution, "_FILES_WORTH_A_WORKER", 1)
    monkeypatch.setattr(workers, "map_in_forks", in_another_process)
    root = make_repo({"a/x.ts": "", "b/x.ts": "", "user.ts": "import '@x'", "tsconfig.json": "{}"})
    for target in ("a/x.ts", "b/x.ts"):
        (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": {"paths": {"@x": [f"./{target}"]}}}))
        os.utime(root / "tsconfig.json", (ord(target[0]),) * 2)
        assert [edge.target for edge in facts(root)[1]] == [target]


def test_nothing_is_written_into_the_repository(make_repo):
    root = make_repo(ALL_FILES)
    facts(root)
    assert Repository(root, "").paths == sorted(ALL_FILES)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda stored: b"", id="empty"),
        pytest.param(lambda stored: stored[: len(stored) // 2], id="cut short"),
        pytest.param(lambda stored: stored.replace(b"db", b"xx"), id="altered"),
        pytest.param(lambda stored: bytes(len(stored)), id="zeroed"),
    ],
)
def test_a_corrupt_cache_is_harmless(make_repo, home, damage):
    root = make_repo(ALL_FILES)
    expected = facts(root)
    stored = [path for path in home.rglob("*") if path.is_file()]
    assert stored
    for path in stored:
        path.write_bytes(damage(path.read_bytes()))
    assert facts(root) == expected


def test_a_cache_that_cannot_be_written_is_harmless(make_repo, monkeypatch):
    root = make_repo(ALL_FILES)
    expected = facts(root)
    monkeypatch.setenv("ARCHMATE_HOME", str(root / "go.mod" / "below-a-file"))
    assert facts(root) == expected


def test_runs_at_once_agree_in_any_locale(make_repo):
    root = make_repo(ALL_FILES)
    command = [sys.executable, "-m", "archmate", "deps", root, "--format", "json"]
    locales = [{}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}, {}]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | locale) for locale in locales]
    (output,) = {run.communicate()[0] for run in runs}
    assert len(json.loads(output)["edges"]) == len(SAMPLES)
    assert facts(root) == cold_facts(root)


def finished(work):
    return mock.Mock(result=mock.Mock(return_value=Fork(work).result()))


@pytest.mark.parametrize("size", [2, 3, 257, 1500])
def test_processes_that_share_work_do_each_piece_once(monkeypatch, tmp_path, size):
    monkeypatch.setenv("ARCHMATE_JOBS", "3")
    monkeypatch.setattr(workers, "can_fork", lambda: True)
    monkeypatch.setattr(workers, "_MAX_PATHS_A_SHIFT", 100)
    paths = list(map(str, range(size)))
    with open(tmp_path / "log", "ab", buffering=0) as log:
        results = workers.map_in_forks(
            lambda path: log.write(f"{path} ".encode()),
            paths,
            3,
            None,
            lambda: log.write(b"meanwhile "),
            loads_much=True,
        )
    assert list(results.items()) == [(path, len(path) + 1) for path in paths]
    assert sorted((tmp_path / "log").read_text().split()) == sorted([*paths, "meanwhile"])


@pytest.mark.parametrize("survives", [True, False], ids=["healthy", "dying"])
@pytest.mark.parametrize("forks", [True, False], ids=["forked", "spawned"])
def test_workers_give_the_same_facts_as_one_process(make_repo, monkeypatch, survives, forks):
    root = make_repo(ALL_FILES | {sample.other: sample.text for sample in SAMPLES.values()})
    expected = cold_facts(root)
    monkeypatch.setenv("ARCHMATE_JOBS", "2")
    monkeypatch.setattr(workers, "_BYTES_WORTH_A_WORKER", dict.fromkeys(workers._BYTES_WORTH_A_WORKER, 1))
    monkeypatch.setattr(workers, "can_fork", lambda: forks)
    # A worker that finishes before this process starts, which could otherwise take all the files.
    monkeypatch.setattr(workers, "Fork", lambda work: finished(work if survives else lambda: sys.exit(work())))
    if not survives:
        monkeypatch.setattr(sys, "executable", "false")
    with mock.patch.object(workers, "extract", wraps=workers.extract) as extract:
        assert facts(root) == expected
    assert (len({call.args[-1] for call in extract.call_args_list}) < len(expected[0])) == survives


VERSIONS = {path: [text, text.replace("db", "xx"), ""] for path, text in ALL_FILES.items()} | {
    "web/alias.ts": ["import '@/store';"],
    "tsconfig.json": [json.dumps({"compilerOptions": {"paths": {"@/*": [f"./{to}/*"]}}}) for to in ("db", "xx")],
    "db/go.mod": ["module x.io/shop/xx"],
    "db/__init__.py": [""],
    "db/pyproject.toml": [""],
    ".gitignore": ["db/", "*.kt"],
}
EDITS = st.one_of(
    st.sampled_from([("write", path, text) for path, texts in VERSIONS.items() for text in texts]),
    st.tuples(st.just("delete"), st.sampled_from(list(VERSIONS)), st.none()),
    st.tuples(st.just("move"), st.sampled_from(list(VERSIONS)), st.sampled_from(["xx", "db", "web"])),
)


def apply(root, action, path, argument):
    file = root / path
    if action == "write":
        file.parent.mkdir(exist_ok=True)
        before = file.stat() if file.exists() else None
        file.write_text(argument, encoding="utf-8")
        if before:  # as tar and rsync do: the old modification time, and here often the same size
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
            while file.stat().st_ctime_ns == before.st_ctime_ns:
                file.chmod(before.st_mode)
    elif action == "delete":
        file.unlink(missing_ok=True)
    elif file.exists():
        (root / argument).mkdir(exist_ok=True)
        file.replace(root / argument / file.name)


FAR_REACHING = {
    "a type is declared": (
        {"a/User.java": "package a; class User { Gone it; }", "a/Other.java": "package a; class Other {}"},
        ("write", "a/Other.java", "package a; class Gone {}"),
    ),
    "a supertype's own supertype is imported from elsewhere": (
        {
            "a/User.java": "package a; class User extends Base { Inner it; }",
            "a/Base.java": "package a; import b.Top; class Base extends Top {}",
            "b/Top.java": "package b; class Top { class Inner {} }",
            "c/Top.java": "package c; class Top { class Inner {} }",
        },
        ("write", "a/Base.java", "package a; import c.Top; class Base extends Top {}"),
    ),
    "a folder of scripts becomes a package": (
        {"a/__init__.py": "", "a/user.py": "import used", "a/used.py": "", "a/other.py": ""},
        ("write", "a/other.py", "from . import missing"),
    ),
    "the imports tell another module path": (
        {"user.go": 'package a\nimport "x.io/a/db"', "db/db.go": "package db", "other.go": "package a"},
        ("write", "other.go", 'package a\nimport "a.io/b/db"'),
    ),
    "an alias leads elsewhere": (
        {"user.ts": "import 'x'", "a.ts": "", "b.ts": "", "tsconfig.json": '{"compilerOptions":{"paths":{"x":["a"]}}}'},
        ("write", "tsconfig.json", '{"compilerOptions":{"paths":{"x":["b"]}}}'),
    ),
    "a file that git still lists is deleted": (
        {"user.ts": "import './data.json'", "data.json": "{}"},
        ("delete", "data.json", None),
    ),
}


@pytest.mark.parametrize(("files", "edit"), FAR_REACHING.values(), ids=FAR_REACHING)
def test_an_edit_to_one_file_reaches_the_edges_of_another(make_repo, files, edit):
    root = make_repo(files)
    for step in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *step], cwd=root, check=True)
    before = facts(root)
    apply(root, *edit)
    after = facts(root)
    assert after == cold_facts(root)
    assert any("user" in edge.source.lower() for edge in set(before[1]) ^ set(after[1]))


ASKED_IN_TURN = {
    "a workspace whose root has no package.json": {
        "a.ts": "import 'lib'",
        "web/z.ts": "import 'lib'",
        "web/pnpm-workspace.yaml": "packages: [lib]",
        "web/lib/package.json": '{"name": "lib"}',
        "web/lib/index.ts": "",
    },
    "entries that lead to each other": {
        "a.ts": "import './one'",
        "web/z.ts": "import '../two'",
        "one/package.json": '{"main": "../two"}',
        "one/index.ts": "",
        "two/package.json": '{"main": "../one"}',
        "two/index.ts": "",
    },
    "settings that extend each other": {
        "a.ts": "import 'lib'",
        "web/z.ts": "import 'lib'",
        "lib.ts": "",
        "tsconfig.json": '{"extends": "./web/tsconfig.json", "compilerOptions": {"baseUrl": "."}}',
        "web/tsconfig.json": '{"extends": "../tsconfig.json"}',
    },
}


@pytest.mark.parametrize("files", ASKED_IN_TURN.values(), ids=ASKED_IN_TURN)
def test_a_file_resolves_the_same_alone_as_after_others(make_repo, files):
    root = make_repo(files)
    edges = facts(root)[1]
    apply(root, "write", "web/z.ts", files["web/z.ts"] + ";")
    assert facts(root)[1] == edges
    assert "web/z.ts" in {edge.source for edge in edges}


def test_an_upgrade_is_noticed_where_the_installer_gives_every_file_the_same_time(make_repo):
    installed = make_repo({"scanner.py": "version = 1"})
    before = fingerprint(installed)
    assert fingerprint(installed) == before
    apply(installed, "write", "scanner.py", "version = 2")
    assert fingerprint(installed) != before


def test_a_broken_settings_file_is_named_on_every_run(make_repo):
    root = make_repo({"a.ts": "import 'x'", "tsconfig.json": "{"})
    assert [facts(root)[-1].skipped[0].file for _ in range(2)] == ["tsconfig.json"] * 2


@settings(max_examples=30)
@given(edits=st.lists(EDITS, min_size=2, max_size=8))
def test_after_any_edits_a_warm_scan_equals_a_cold_one(make_repo, edits):
    root = make_repo({path: texts[0] for path, texts in VERSIONS.items() if path != ".gitignore"})
    facts(root)
    for edit in edits:
        apply(root, *edit)
        assert facts(root) == cold_facts(root)
