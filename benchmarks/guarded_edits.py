"""Makes each edit of guarded_edits.toml after a plain `init`, and says whether `check --since` fails.

python benchmarks/guarded_edits.py CORPUS [NAME...]
"""

import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from replay import archmate, errors_since, git


def apply(root: Path, step: dict[str, str]) -> None:
    """A step replaces a text once, writes a new file, or renames a word in all files and their names."""
    if "rename" in step:
        for name in git(root, "grep", "-lF", step["rename"]).splitlines():
            (root / name).write_bytes((root / name).read_bytes().replace(step["rename"].encode(), step["to"].encode()))
        for name in git(root, "ls-files", f"*{step['rename']}*").splitlines():
            git(root, "mv", name, name.replace(step["rename"], step["to"]))
        return
    file = root / step["file"]
    text = file.read_text(encoding="utf-8") if "old" in step else ""
    if step.get("old", "") not in text:
        raise SystemExit(f"{step['file']} does not have {step['old']!r}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text.replace(step.get("old", ""), step["new"], 1), encoding="utf-8")


def copy(source: Path, commit: str, root: Path) -> None:
    """As a repository of one commit, without the large files that a partial clone lacks."""
    git(root, "clone", "-q", "--shared", "--no-checkout", str(source), ".")
    git(root, "read-tree", commit)
    subprocess.run(["git", "checkout-index", "--all"], cwd=root, check=False, capture_output=True)
    git(root, "add", "--all")
    git(
        root,
        "-c",
        "user.name=benchmark",
        "-c",
        "user.email=benchmark@example.invalid",
        "commit",
        "--allow-empty",
        "-qm",
        "Base",
    )


def try_edits(source: Path, root: Path, edits: dict[str, Any], tally: Counter[tuple[str, bool]]) -> None:
    copy(source, edits["commit"], root)
    archmate("init", root)
    for kind in ("harmful", "ordinary"):
        for title, steps in edits[kind].items():
            for step in steps:
                apply(root, step | {"file": edits.get("folder", "") + step.get("file", "")})
            rules = sorted({finding["rule"] for finding in errors_since(root, "HEAD")})
            tally[kind, bool(rules)] += 1
            mark = "" if bool(rules) == (kind == "harmful") else "WRONG "
            print(f"{mark}{source.name}, {kind}: {title}: {', '.join(rules) or 'passes'}", flush=True)
            git(root, "reset", "-q", "--hard")
            git(root, "clean", "-fdq", "--exclude=archmate.*")


def main() -> None:
    corpus, *names = sys.argv[1:]
    tally: Counter[tuple[str, bool]] = Counter()
    for name, edits in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        if name in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                try_edits(Path(corpus).resolve() / name, Path(folder), edits, tally)
    for kind in ("harmful", "ordinary"):
        print(f"{tally[kind, True]} of {tally[kind, True] + tally[kind, False]} {kind} edits fail")


if __name__ == "__main__":
    main()
