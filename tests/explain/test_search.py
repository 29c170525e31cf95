import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from archmate.context.search.searcher import Searcher
from archmate.events import Progress, listening
from archmate.graph.codebase import Codebase
from archmate.repository.repository import Repository, open_repository


def best(outcome):
    first = outcome.json["sources"][0]
    return first["file"], first["line"]


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("where are refunds issued?", ("shop/refunds.py", 8)),
        ("how does a buyer get money back?", ("shop/refunds.py", 8)),
        ("how is hashing of passwords done", ("shop/passwords.py", 1)),
        ("退款是在哪里处理的？", ("shop/refunds.py", 8)),
        ("哪里扣减库存", ("shop/kucun.py", 1)),
        ("天气在哪里？", ("shop/weather.py", 1)),
        ("where is the database pool size set?", ("config/app.yml", 3)),
        ("which test covers refunds?", ("tests/test_refunds.py", 2)),
    ],
)
def test_a_question_finds_its_place(explain, shop, question, place):
    outcome = explain(question, shop)
    assert best(outcome) == place
    assert (outcome.code, outcome.json["answer"]) == (0, None)


def test_the_text_shows_numbered_excerpts(cli, shop):
    out = cli("explain", "where are refunds issued?", "--repo", shop).out
    assert "shop/refunds.py:8  issue_refund\n    8  def issue_refund(order):" in out


def test_without_the_encoder_words_and_the_glossary_still_work(explain, shop, monkeypatch, tmp_path):
    monkeypatch.setenv("ARCHMATE_ENCODER", str(tmp_path))
    outcome = explain("退款是在哪里处理的？", shop)
    assert best(outcome)[0] == "shop/refunds.py"
    assert outcome.json["by_meaning"] is False
    assert "encoder" in outcome.err


def test_open_and_changed_files_count_for_more(explain, shop, commit):
    commit(shop)
    assert best(explain("who sends a receipt", shop))[0] == "shop/mail.py"
    assert best(explain("who sends a receipt", shop, "--open", shop / "shop/post.py"))[0] == "shop/post.py"
    (shop / "shop/post.py").write_text("def send_receipt(buyer):  ...\n")
    assert best(explain("who sends a receipt", shop))[0] == "shop/post.py"


def test_a_question_with_no_words_is_about_the_open_file(explain, shop):
    assert explain("explain this code", shop).json["sources"] == []
    assert best(explain("explain this code", shop, "--open", "shop/mail.py")) == ("shop/mail.py", 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [([" "], "question is needed"), (["why " * 5000], "limit"), (["why", "--open", "../other.py"], "not a file of")],
)
def test_bad_input_is_refused_with_its_cause(cli, shop, words, cause):
    outcome = cli("explain", *words, "--repo", shop)
    assert outcome.code == 2
    assert cause in outcome.err


def test_odd_files_do_not_stop_the_search(explain, make_repo, tmp_path):
    repo = make_repo({"empty.py": "", "gbk.py": "# 退款\r\ndef refund(): ...\r\n".encode("gbk"), "blob.xml": b"\0\1"})
    (tmp_path / "outside.yml").write_text("refund: outside")
    (repo / "link.yml").symlink_to(tmp_path / "outside.yml")
    result = explain("refund", repo).json
    assert [(source["file"], source["line"]) for source in result["sources"]] == [("gbk.py", 2)]
    assert "blob.xml" in [skipped["file"] for skipped in result["skipped"]]


def test_a_repository_with_no_words_has_no_sources(explain, make_repo):
    assert explain("where is the refund?", make_repo({"a.py": ""})).json["sources"] == []


def test_a_warm_result_equals_a_cold_one_after_edits(explain, shop, home):
    explain("refund", shop)
    (shop / "shop/mail.py").write_text("def refund_letter(): ...\n")
    (shop / "shop/refunds.py").rename(shop / "shop/repay.py")
    (shop / "shop/post.py").unlink()
    warm = explain("退款 letter", shop)
    shutil.rmtree(home / "cache")
    assert best(warm)[0] == "shop/mail.py"
    assert warm.out == explain("退款 letter", shop).out


def test_an_edit_indexes_only_that_file(make_repo, monkeypatch):
    root, events, read = make_repo({f"m{number}.py": "x = 1\n" for number in range(60)}), [], []
    time.sleep(0.05)  # a file written within the clock's tick is never trusted to the cache
    with listening(events.append):
        Searcher(Codebase(open_repository(root)), None)
    assert Progress("Indexing", 50, 60) in events
    (root / "m7.py").write_text("teapot = 1\n")
    original = Repository.read_strictly
    monkeypatch.setattr(Repository, "read_strictly", lambda self, path: read.append(path) or original(self, path))
    assert list(Searcher(Codebase(open_repository(root)), None).search("teapot").scores) == ["m7.py"]
    assert set(read) == {"m7.py"}


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-99], lambda data: data.replace(b"fund", b"xxxx")]
)
def test_a_damaged_index_is_rebuilt(explain, shop, home, damage):
    before = explain("refund", shop).out
    [file] = (home / "cache/facts").glob("*-words")
    file.write_bytes(damage(file.read_bytes()))
    assert explain("refund", shop).out == before


def test_searches_at_once_agree_and_write_nothing_into_the_repository(shop):
    files = sorted(shop.rglob("*"))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: Searcher(Codebase(open_repository(shop)), None).search("refund"), range(8)))
    assert found[0].scores
    assert all(result == found[0] for result in found)
    assert sorted(shop.rglob("*")) == files


@pytest.mark.parametrize("question", ["asdf qwerty zxcvb", "how do purple elephants dance", "火星上的企鹅怎么跳舞"])
def test_nonsense_matches_nothing(explain, bookshop, question):
    assert explain(question, bookshop).json["sources"] == []


def test_a_weak_match_names_the_words_that_the_code_lacks(cli, shop):
    assert "nothing like penguins, juggle" in cli("explain", "do penguins juggle a refund", "--repo", shop).out
    assert "weak match" not in cli("explain", "where is a refund issued", "--repo", shop).out


WEB_APP = {
    "app/teams/TeamJoinForm.tsx": "export function TeamJoinForm() {\n  return <Form onSubmit={joinTeam}>Join</Form>\n}",
    "app/api/teams/[id]/join/route.ts": "export async function POST(request) {\n  return joinTeam(request.team)\n}",
    "app/api/teams/[id]/leave/route.ts": "export async function POST(request) {\n  return dropMember(request.team)\n}",
    "scripts/seed/teams.ts": "export function joinTeams(teams) {\n  return teams.map(joinTeam)\n}",
    **{f"lib/{name}.ts": f"export const {name} = () => 1" for name in ("dates", "colors", "money", "mail")},
}


@pytest.mark.parametrize(
    ("question", "file"),
    [
        ("What happens when someone joins a team?", "app/api/teams/[id]/join/route.ts"),
        ("Which form is shown to join a team?", "app/teams/TeamJoinForm.tsx"),
        ("Which script seeds the teams?", "scripts/seed/teams.ts"),
    ],
)
def test_screens_and_scripts_give_way_to_logic_unless_asked_about(explain, make_repo, question, file):
    assert best(explain(question, make_repo(WEB_APP)))[0] == file
