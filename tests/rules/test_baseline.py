import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.analysis.baseline import Baseline, Entry, baseline_text, parse_baseline, parse_fingerprints


@pytest.fixture
def root(make_repo, cli):
    root = make_repo(
        {
            "archmate.rules": 'include("preset:naming"); foundation { severity("error"); no_cycles("files") }',
            "Cart.java": "class Cart { void add_item() {} }",
            "a.py": "import b",
            "b.py": "import c",
            "c.py": "import a",
        }
    )
    assert cli("baseline", root).code == 0
    return root


@pytest.fixture
def report(root, cli):
    return lambda *options: cli("check", root, "--format", "json", *options).json


def test_findings_stay_matched_when_lines_move_and_a_lambda_is_added(root, report):
    (root / "Cart.java").write_text("\n\nclass Cart {\n Runnable r = () -> {};\n void add_item() {} }")
    (root / "a.py").write_text("f = lambda: 1\n\nimport b")
    assert (report()["findings"], report()["coverage"]["baselined"], report()["coverage"]["stale"]) == ([], 2, [])
    assert len(report("--no-baseline")["findings"]) == 2


def test_a_second_finding_of_the_same_name_is_new(root, report):
    (root / "Cart.java").write_text("class Cart { void add_item() {} void add_item(int n) {} }")
    assert len(report()["findings"]) == 1


def test_a_known_cycle_is_new_only_where_it_grows(root, report):
    (root / "b.py").write_text("import c\nimport a")
    assert [(finding["file"], finding["line"], finding["target"]) for finding in report()["findings"]] == [
        ("b.py", 2, "a.py")
    ]


def test_the_baseline_only_shrinks_unless_told(root, report, cli):
    before = (root / "archmate.baseline").read_text().splitlines()
    (root / "Cart.java").write_text("class Cart { void drop_item() {} }")
    assert [entry["subject"] for entry in report()["coverage"]["stale"]] == ["Cart.add_item (style)"]
    assert "drop_item" in cli("baseline", root).out
    assert (root / "archmate.baseline").read_text().splitlines() == [line for line in before if "Cart.java" not in line]
    assert len(report()["findings"]) == 1
    cli("baseline", root, "--accept")
    assert report()["findings"] == []


def test_what_was_not_looked_at_is_not_stale(root, report):
    assert report("--only", "api")["coverage"]["stale"] == []
    (root / "Cart.java").write_bytes(b"\0")
    assert report()["coverage"]["stale"] == []
    (root / "Cart.java").unlink()
    assert len(report()["coverage"]["stale"]) == 1


def test_a_baseline_saved_on_windows_reads_the_same(root, report):
    file = root / "archmate.baseline"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert report()["findings"] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("format 1\n<<<<<<< HEAD\na | b | c\n=======\n>>>>>>> main\n", ":2: the baseline has merge-conflict markers"),
        ("format 2\n", "Upgrade Archmate"),
        ("naming | a | b\n", "not a baseline"),
        ("format 1\nnaming a\n", ":2: this is not an entry"),
    ],
)
def test_a_broken_baseline_is_refused_and_kept(text, said, root, cli):
    (root / "archmate.baseline").write_text(text)
    for outcome in (cli("check", root), cli("baseline", root, "--accept")):
        assert outcome.code == 2 and said in outcome.err
    assert (root / "archmate.baseline").read_text() == text


def test_rules_that_check_nothing_do_not_empty_the_baseline(root, cli):
    before = (root / "archmate.baseline").read_text()
    (root / "archmate.rules").write_text("")
    assert cli("baseline", root).code == 2
    assert (root / "archmate.baseline").read_text() == before


@given(st.lists(st.builds(Entry, st.just("naming"), st.text(), st.text(" |%#\n\r2中"))))
def test_any_names_read_back(entries):
    fingerprints = {entry.file: "2 00ff00 abcdef/012345" for entry in entries if entry.file}
    text = baseline_text(entries, fingerprints)
    assert (parse_baseline(text), parse_fingerprints(text)) == (Baseline(entries), fingerprints)
