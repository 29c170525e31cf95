import json

import pytest

SETTINGS = """
[experts.Python]
description = "Questions about Python programming"

[experts.Golang]
description = "Questions about Golang programming"
"""


@pytest.fixture
def experts(home):
    (home / "archmate.toml").write_text(SETTINGS)


def test_a_request_is_routed_among_the_functions(cli):
    result = cli("route", "检查 API 规范", "--format", "json").json

    assert (result["route"], result["confidence"], result["decided_by"]) == ("api_governance", 1, "local")


def test_the_text_shows_the_runner_up_and_the_nearest_examples(cli, experts):
    out = cli("route", "--experts", "--local", "how to sort in python").out

    assert out.startswith("Python (decided locally")
    assert "Golang" in out
    assert "Python programming" in out


def test_a_batch_gets_one_object_for_every_line(cli, experts, tmp_path):
    batch = tmp_path / "requests.txt"
    batch.write_bytes("\ufeffsort in python\r\n\r\n🎉\u2028🎉\r\nmaps in golang\r\n".encode())

    out = cli("route", "--experts", "--batch", batch, "--format", "json").out

    assert [json.loads(line)["route"] for line in out.splitlines()] == ["Python", None, None, "Golang"]


def test_evaluation_shows_which_routes_get_confused(cli, experts, tmp_path):
    labelled = tmp_path / "labelled.tsv"
    labelled.write_text("# mine\npython\tsort in python\n\nPython\tmaps in golang\nnone\twill it rain\n")

    result = cli("route", "--experts", "--evaluate", labelled, "--format", "json").json

    assert (result["requests"], result["decided_locally"], result["wrong_locally"]) == (3, 2, 1)
    assert result["confusions"] == [{"expected": "Python", "chosen": "Golang", "requests": ["maps in golang"]}]
    assert "Python -> Golang: 1" in cli("route", "--experts", "--evaluate", labelled).out


@pytest.mark.parametrize(
    ("content", "cause"),
    [("Python sort", ":1: write the route's name, a tab"), ("\nRuby\tsort", ":2: 'Ruby' is no route"), ("", "has no")],
)
def test_a_broken_labelled_file_is_refused(cli, experts, tmp_path, content, cause):
    (tmp_path / "labelled.tsv").write_text(content)

    outcome = cli("route", "--experts", "--evaluate", tmp_path / "labelled.tsv")

    assert outcome.code == 2
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "Give one of"), (["hi", "--batch", "x"], "Give one of"), (["hi", "--experts"], "No experts")],
)
def test_wrong_usage_is_explained(cli, words, cause):
    outcome = cli("route", *words)

    assert outcome.code == 2
    assert cause in outcome.err
