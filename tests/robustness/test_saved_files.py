"""Files as tools save them, and files built to take long."""

from archmate.routing.local.evaluation import read_labelled


def test_labelled_requests_may_be_quoted_and_have_a_column_of_notes(tmp_path):
    (file := tmp_path / "labelled.tsv").write_text('"Go"\t"say ""hi"""\tnote\nGo\t\t"a" or "b"\n')
    assert read_labelled(file, ["Go"]) == [("Go", 'say "hi"'), ("Go", '"a" or "b"')]


def test_a_build_file_with_an_endless_dotted_key_is_skipped_by_name(cli, make_repo):
    outcome = cli("intro", make_repo({"a.py": "", "pyproject.toml": "a." * 500_000 + "a = 1"}))
    assert outcome.code == 0
    assert "pyproject.toml: cannot be parsed: a line has more than 2000 dots" in outcome.out
