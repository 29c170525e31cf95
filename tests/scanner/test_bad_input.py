import os

import pytest
from scanner.samples import ALL_FILES, SAMPLES, facts

from archmate.graph.codebase import Codebase
from archmate.repository.repository import MAX_FILE_BYTES, open_repository

each_language = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


@each_language
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(bytes(range(256)), "binary", id="binary"),
        pytest.param("x = 1".encode("utf-16"), "not UTF-8", id="utf-16"),
        pytest.param(b"f(a);" * 20_000, "minified", id="minified"),
        pytest.param(b"g(/[`]/);" + b"f(a);" * 20_000, "minified", id="minified after a quote in a regex"),
        pytest.param(b"\n" * (MAX_FILE_BYTES + 1), "larger than", id="huge"),
    ],
)
def test_a_file_that_is_not_source_is_skipped_with_its_reason(scan, sample, content, reason):
    codebase = scan(sample.files | {sample.other: content})
    (skipped,) = codebase.coverage.skipped
    assert skipped.file == sample.other
    assert reason in skipped.reason
    assert [edge.source for edge in codebase.edges] == [sample.user]


@each_language
@pytest.mark.parametrize("kind", [0, 1])
def test_an_unterminated_file_keeps_its_imports_and_is_partly_parsed(scan, sample, kind):
    # Large enough that a lexer which starts again at each opening would run into the suite's time limit.
    opening = sample.unterminated[kind]
    codebase = scan(sample.files | {sample.user: sample.text + opening + "x /* import y\n" * 100_000})
    assert [edge.source for edge in codebase.edges] == [sample.user]
    assert [problem.file for problem in codebase.coverage.partly_parsed] == [sample.user]


@each_language
def test_a_deeply_nested_file_keeps_its_imports_and_is_partly_parsed(scan, sample):
    nested = sample.value % ("f(\n" * 5000 + ")\n" * 5000)
    codebase = scan(sample.files | {sample.user: sample.text + nested})
    codebase.declarations([sample.user], bodies=True)
    assert [edge.source for edge in codebase.edges] == [sample.user]
    assert [problem.file for problem in codebase.coverage.partly_parsed] == [sample.user]


@pytest.mark.parametrize("in_git", [False, True])
def test_links_are_reported_and_never_followed(make_repo, commit, in_git):
    root, outside = make_repo(ALL_FILES), make_repo({"secret.py": "import os"})
    expected = Codebase(open_repository(root)).edges
    links = {"web/loop": "..", "web/self.py": "self.py", "web/out.py": outside / "secret.py", "outside": outside}
    for path, target in links.items():
        os.symlink(target, root / path)
    if in_git:
        commit(root)
    codebase = Codebase(open_repository(root))
    assert codebase.edges == expected
    assert {"web/self.py", "web/out.py"} <= {problem.file for problem in codebase.coverage.skipped}
    assert not any(path.startswith(("web/loop", "outside")) for path in codebase.files)


def test_a_pipe_named_like_source_is_not_waited_for(make_repo):
    root = make_repo(ALL_FILES)
    os.mkfifo(root / "pipe.py")
    assert Codebase(open_repository(root)).coverage.skipped == [("pipe.py", "not a regular file")]


@each_language
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.encode().replace(b"NOTE", "订单診".encode("gbk")), id="gbk"),
        pytest.param(lambda text: text.encode().replace(b"NOTE", "café".encode("latin-1")), id="latin-1"),
    ],
)
def test_a_file_as_editors_save_it_gives_the_same_facts(make_repo, sample, save):
    files = sample.files | {sample.user: sample.text.replace("\n", f" {sample.comment} NOTE\n")}
    assert facts(make_repo({path: save(text) for path, text in files.items()})) == facts(make_repo(files))


@pytest.mark.parametrize("name", ["tests", "build", "vendor", "db", "我的 项目"])
def test_the_name_of_the_checkout_changes_nothing(make_repo, name):
    assert facts(make_repo(ALL_FILES, name)) == facts(make_repo(ALL_FILES))
