"""How well and how fast `explain` finds files, beside BM25 over whole files.

    python benchmarks/retrieval.py commits CHECKOUTS [OWNER+NAME ...]
    python benchmarks/retrieval.py questions CHECKOUTS [--no-encoder]
    python benchmarks/retrieval.py speed CHECKOUTS [OWNER+NAME]

CHECKOUTS holds git checkouts with their history, in folders named OWNER+NAME.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from archmate.context.search.searcher import Searcher
from archmate.context.search.words import TOKEN, is_chinese, parts_of, stems_of, words_in
from archmate.embedding.encoder import load_encoder
from archmate.graph.codebase import Codebase
from archmate.repository.git import git
from archmate.repository.repository import open_repository

TUNED_ON = ("apache+dubbo", "miniflux+v2", "sissbruecker+linkding", "outline+outline", "square+okhttp")
HELD_OUT = ("typeorm+typeorm", "navidrome+navidrome", "healthchecks+healthchecks", "usememos+memos", "vuejs+core")
COMMITS = 200
MAX_CHANGED = 5
STOP_WORDS = re.compile("a|an|and|are|as|at|be|by|for|from|how|in|is|it|of|on|or|that|the|this|to|what|when|where|with")
FULL_SCAN = """
import sys
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository
codebase = Codebase(open_repository(sys.argv[1]))
codebase.edges, codebase.declarations(codebase.files)
"""


class Bm25:
    """Over each file's path and text, with the same splitting of names and the same stemmer as Archmate."""

    def __init__(self, codebase, paths):
        self.postings, self.lengths = defaultdict(list), {}
        for path in paths:
            counts = Counter()
            for token, count in Counter(TOKEN.findall(f"{path} {codebase.repository.read(path)}")).items():
                for term in self.terms(token):
                    counts[term] += count
            self.lengths[path] = counts.total()
            for term, count in counts.items():
                self.postings[term].append((path, count))

    @staticmethod
    def terms(token):
        if is_chinese(token):
            return words_in(token)
        parts = parts_of(token)
        return stems_of([word for word in {*parts, "".join(parts)} if len(word) > 1 and not STOP_WORDS.fullmatch(word)])

    def ranked(self, question):
        scores, usual = Counter(), statistics.fmean(self.lengths.values())
        for term in sorted({term for token in TOKEN.findall(question) for term in self.terms(token)}):
            holders = self.postings.get(term, ())
            rarity = math.log(1 + (len(self.lengths) - len(holders) + 0.5) / (len(holders) + 0.5))
            for path, count in holders:
                scores[path] += rarity * count / (count + 1.2 * (0.25 + 0.75 * self.lengths[path] / usual))
        return [path for path, _ in scores.most_common()]


def commits_of(codebase):
    """The latest subjects of three words or more that changed one to five source files, production code among them."""
    found = {}
    log = git(codebase.repository.root, "log", "--no-merges", "--no-renames", "-3000", "--name-only", "--format=%x00%s")
    for record in log.split("\0")[1:]:
        subject, *paths = filter(None, record.split("\n"))
        subject = re.sub(r"\(?#\d+\)?", "", subject).strip()
        sources = {path for path in paths if path in codebase.files}
        production = any(codebase.files[path].role == "production" for path in sources)
        if production and len(sources) <= MAX_CHANGED and len(paths) <= 10 and len(subject.split()) >= 3:
            found.setdefault(subject, sources)
    return list(found.items())[:COMMITS]


def questions():
    """Rows of a repository, a half, the right files and the question in each language."""
    lines = Path(__file__).with_name("retrieval_questions.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def right_files(endings, codebase):
    ends = tuple(f"/{ending}" for ending in endings.split())
    right = {file.path for file in codebase.production if f"/{file.path.rpartition('.')[0]}".endswith(ends)}
    assert right, f"{codebase.repository.name} has none of: {endings}"
    return right


def ranked_by_archmate(searcher, question):
    return list(searcher.search(question).scores)


def commit_table(checkouts, names):
    print(
        "Misses in the top 10, as BM25 / Archmate (how many fewer). A commit is missed if none of its files is there."
    )
    print("| Repository | Commits | Commits missed | Files missed | Commits, tests left out |\n|---|---|---|---|---|")
    totals = defaultdict(Counter)
    for name in names:
        codebase = Codebase(open_repository(checkouts / name))
        searcher, peer = Searcher(codebase, load_encoder()), Bm25(codebase, codebase.files)
        production = {file.path for file in codebase.production}
        production_peer, counts = Bm25(codebase, sorted(production)), Counter()
        for subject, changed in commits_of(codebase):
            counts["commits"] += 1
            ours = ranked_by_archmate(searcher, subject)
            rankings = {
                "bm25": (peer.ranked(subject), production_peer.ranked(subject)),
                "ours": (ours, [path for path in ours if path in production]),
            }
            for who, (among_all, among_production) in rankings.items():
                counts[who, "commits"] += changed.isdisjoint(among_all[:10])
                counts[who, "files"] += len(changed.difference(among_all[:10]))
                counts[who, "production"] += changed.isdisjoint(among_production[:10])
        print(
            commit_row(f"{name} at {git(checkouts / name, 'rev-parse', '--short', 'HEAD').strip()}", counts), flush=True
        )
        totals["Tuned on" if name in TUNED_ON else "Held out"] += counts
    for title, counts in totals.items():
        print(commit_row(title, counts))


def commit_row(title, counts):
    pairs = [(counts["bm25", kind], counts["ours", kind]) for kind in ("commits", "files", "production")]
    cells = [f"{peer} / {ours} ({1 - ours / max(peer, 1):.0%})" for peer, ours in pairs]
    return f"| {title} | {counts['commits']} | {' | '.join(cells)} |"


def question_table(checkouts, encoder):
    asked, hits = Counter(), Counter()
    for name, rows in groupby(questions(), key=lambda row: row[0]):
        codebase = Codebase(open_repository(checkouts / name))
        searcher, peer = Searcher(codebase, encoder), Bm25(codebase, codebase.files)
        for _, share, endings, *wordings in rows:
            right = right_files(endings, codebase)
            for language, question in zip(("English", "Chinese"), wordings, strict=True):
                asked[share, language] += 1
                hits[share, language, "bm25"] += not right.isdisjoint(peer.ranked(question)[:5])
                hits[share, language, "ours"] += not right.isdisjoint(ranked_by_archmate(searcher, question)[:5])
    print("A right file in the top 5.\n| Questions | Asked | BM25 | Archmate |\n|---|---|---|---|")
    for key, number in asked.items():
        cells = [f"{hits[*key, who]} ({hits[*key, who] / number:.0%})" for who in ("bm25", "ours")]
        print(f"| {', '.join(key)} | {number} | {' | '.join(cells)} |")


def speed_table(checkout, rounds=3):
    """Whole processes on a copy, each round from an empty cache. The encoder is already downloaded."""
    load_encoder()
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "repository")
        subprocess.run(["git", "clone", "-q", checkout, copy], check=True)
        edited = copy / Codebase(open_repository(checkout)).production[0].path
        explain = ["-m", "archmate", "explain", "--repo", copy]
        for number in range(rounds):
            home = Path(scratch, str(number))
            times["Cold full scan"].append(timed(["-c", FULL_SCAN, copy], home / "scan"))
            times["First question"].append(timed([*explain, "Where is a failed call retried?"], home))
            times["Later question"].append(timed([*explain, "How does load balancing work?"], home))
            times["Later question, in Chinese"].append(timed([*explain, "心跳是在哪里发送的？"], home))
            edited.write_bytes(edited.read_bytes() + b"\n")
            times["After an edit"].append(timed([*explain, "Where are heartbeats sent?"], home))
            times["Callers, the first time"].append(timed([*explain, "Who calls `doInvoke`?"], home))
            times["Callers, again"].append(timed([*explain, "Who calls `doInvoke`?"], home))
    medians = {
        step: [statistics.median(column) for column in zip(*pairs, strict=True)] for step, pairs in times.items()
    }
    scan_wall, scan_cpu = medians["Cold full scan"]
    print("| Step | Seconds | Of a scan | CPU seconds | Of a scan |\n|---|---|---|---|---|")
    for step, (wall, cpu) in medians.items():
        print(f"| {step} | {wall:.2f} | {wall / scan_wall:.2f} | {cpu:.2f} | {cpu / scan_cpu:.2f} |")


def timed(arguments, home):
    environment = {name: value for name, value in os.environ.items() if name != "ARCHMATE_MODEL"}
    start, before = time.perf_counter(), os.times()
    subprocess.run(
        [sys.executable, *arguments], env=environment | {"ARCHMATE_HOME": str(home)}, check=True, capture_output=True
    )
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["commits", "questions", "speed"])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--no-encoder", action="store_true")
    given = parser.parse_args()
    if given.measure == "commits":
        commit_table(given.checkouts, given.names or TUNED_ON + HELD_OUT)
    elif given.measure == "questions":
        question_table(given.checkouts, None if given.no_encoder else load_encoder())
    else:
        speed_table(given.checkouts / (given.names or TUNED_ON)[0])


if __name__ == "__main__":
    main()
