"""Feed the parsers mutated input, and report exceptions and time that grows faster than the input.

    python benchmarks/fuzz.py [--seconds 5] [--seed 1] [--only rules,java] [--keep FOLDER] [CHECKOUT...]
    python benchmarks/fuzz.py --whole SMALL_CHECKOUT...

Without --whole, the checkouts add source files to the built-in samples. The exit code is 1 if anything is found.
"""

import argparse
import io
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archmate.analysis.baseline import parse_baseline
from archmate.audit.redaction import Redaction
from archmate.config.model import Model
from archmate.config.settings import load_settings
from archmate.errors import ArchmateError
from archmate.fleet.listing import read_list
from archmate.functions.mentions import find_mentions
from archmate.functions.standards.clauses import clauses_of
from archmate.languages.registry import LANGUAGES, load
from archmate.llm.assembly import Assembly
from archmate.llm.chunks import well_formed
from archmate.llm.providers.transport import EventParser, decoded
from archmate.llm.request import Reply
from archmate.repository.repository import UnreadableError, open_repository
from archmate.routing.escalation_reply import choice_in, forming_destination
from archmate.spec import validate
from archmate.spec.formatting import formatted
from archmate.ui.cli.main import main as archmate

ROOT = Path(__file__).parent.parent
REFUSALS = (ArchmateError, UnreadableError, RecursionError)
"""The scanner turns the last two into a note on the file."""
COMMANDS = ("intro", "layers", "endpoints", "domain", "check --spec preset:rest", "check --spec preset:naming")
ODD = [
    *"\"'`\\/*#@$<>(){}[]:;,.=|&?!-_ \t\n\r0a中é\0\u2028\ufeff😀",
    *('"""', "/*", "*/", "//", "${", "\\u", "\\x", "0x", "1e999", "9" * 30, "import ", "null", "...", "²", "a."),
]
PUMPED_CHARACTERS = 8000
HUNG_SECONDS = 8
GROWTH, WORST_RATIO, NOTICEABLE_SECONDS = 4, 9, 0.1
"""Four times the input takes 4 times as long in linear time, and 16 times in quadratic time."""

SOURCES = {
    "java": 'package a.b;\nimport static c.D.*;\n@Get(value = {"/x" + Y}) record R<T extends U>(int a) implements I {\n'
    '  /* c */ int f(List<T>... b) { String s = """\n t"""; return g(\'x\', 0x1F, () -> new C[1]).h; } }\n',
    "kotlin": '@file:A\npackage a.b\nimport c.D as E\n@Get("/x${y}") data class R<T>(val a: Int = 1) : I by j {\n'
    "  /* /* c */ */ fun T.`f g`(b: (T) -> U) = when (b) { is V -> g('x', 0x1F) { \"\"\"$it\"\"\" } } }\n",
    "typescript": 'import a, { type B as C } from "./d";\nexport * as e from "f";\n'
    '@Get(`/x${y}`) class R<T> extends U {\n'
    '  /* c */ async f({ b = 1 }: T) { return require("g").h(/[/]x/g, 0x1F, () => <p a="b">{i}</p>); } }\n',
    "go": '//go:build linux && !b\npackage a\nimport (\n\tc "d/e"\n)\ntype R[T any] struct { A int `json:"a"` }\n'
    'const (X = iota; Y = "\\x41")\n/* c */ func (r *R[T]) F(b ...int) error { return c.G(\'x\', 0x1F, func() {}) }\n',
    "python": 'from ..a import (b as c, d)\nif TYPE_CHECKING:\n    import e.f\n__all__ = ["R"]\n@get(f"/x{y!r}")\n'
    'class R(U, m=1):\n    """c"""\n    a: int = 0x1F\n'
    '    def f(self, *b): return g("\\N{DASH}", lambda: [i for i in b])\n',
}  # fmt: skip
STREAM = (
    ': hi\r\n\r\ndata: {"choices": [{"index": 0, "delta": {"content": "<think>a</think>b", "tool_calls": '
    '[{"index": 0, "id": "c", "function": {"name": "f", "arguments": "{}"}}]}, "finish_reason": "stop"}]}\n\n'
    'data: {"usage": {"prompt_tokens": 1}}\n\ndata: {"error": {"message": "m", "code": 1}}\n\n'
)


class Hung(BaseException):
    pass


class Target(NamedTuple):
    parse: Callable[[str], object]
    samples: list[str]
    is_timed: Callable[[str], bool] = bool


def targets(checkouts: list[Path], scratch: Path) -> dict[str, Target]:
    def from_file(read: Callable[[Path], object], text: str) -> None:
        (scratch / "input").write_bytes(text.encode())
        read(scratch / "input")

    rules = _read(ROOT.glob("src/archmate/spec/presets/*.rules")) + _read([ROOT / "archmate.rules"])
    settings = _read([ROOT / "examples/experts/archmate.toml"])
    found = {
        "rules": Target(validate, rules),
        "format": Target(formatted, rules),
        "baseline": Target(parse_baseline, ["# c\nformat 1\nlayers | a/b%20c.py | d\n"]),
        "fleet": Target(partial(from_file, read_list), ['repo,ref\n"a b",main,x # c\nhttps://u:p@h/r ref=v team="t"']),
        # tomllib reads a dotted key in quadratic time.
        "settings": Target(partial(from_file, load_settings), settings, lambda text: ".a.a.a" not in text),
        "standard": Target(clauses_of, ["# A\n1. Use nouns. 必须小写。\n   - Bad: `/getA`\n\n|a|b|\n|-|-|\n|c|d|\n"]),
        "mentions": Target(find_mentions, ['用 "a b.rules" 检查 https://h/o/r/tree/x 和 ./c/d.py 的 `E.f()` in ~/g']),
        "stream": Target(_stream, [STREAM]),
        "choice": Target(_choice, ['**Action**: a\nAction Input: {"b": [1]}', '{"destination": "a", "input": "\\n"}']),
        "redaction": Target(_redact, ['password: "Xy7!kq22"\n<key>a</key> a@b.cn 13812345678 db://u:p@h?token=c']),
    }
    for name, sample in SOURCES.items():
        suffix = LANGUAGES[name].suffixes[0]
        files = [file for folder in checkouts for file in sorted(folder.rglob(f"*.{suffix}")) if file.is_file()]
        samples = [sample, *(text[:6000] for text in _read(files[:: len(files) // 200 + 1]))]
        path = "a.tsx" if name == "typescript" else f"a.{suffix}"
        found[name] = Target(partial(load(name, "dependencies").extract, path=path), samples)
        translate = partial(load(name, "declarations").extract, path=path)
        # Tree-sitter recovers from errors in quadratic time (docs/limits.md), so only valid code is timed.
        found[f"{name}-tree"] = Target(translate, samples, lambda text, read=translate: not read(text).problem)
    return found


def _read(files) -> list[str]:
    return [file.read_text(encoding="utf-8", errors="replace") for file in sorted(files)]


def _stream(text: str) -> None:
    parser, assembly, data = EventParser(), Assembly(), text.encode()
    for start in range(0, len(data), 37):
        for event in parser.feed(data[start : start + 37]):
            list(assembly.add(well_formed(decoded(Model("m", "http://127.0.0.1/v1"), event))))


def _choice(text: str) -> None:
    forming_destination(text)
    with suppress(ValueError):
        choice_in(Reply(text))


def _redact(text: str) -> None:
    redaction = Redaction(())
    hidden, restorer = redaction.hide(text), redaction.restorer(json_string=False)
    restorer.feed(hidden)
    restorer.finish()


def mutated(text: str, chance: random.Random) -> str:
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(chance.choice((1, 1, 2, 4, 12))):
        at, other = chance.randint(0, len(pieces)), chance.randint(0, len(pieces))
        new = chance.choice(([], [chance.choice(ODD)], pieces[other : other + chance.randint(1, 8)]))
        pieces[at : at + chance.choice((0, 0, 1, 1, 3, 10, len(pieces)))] = new
    return "".join(pieces)


def pump(text: str, chance: random.Random) -> Callable[[int], str]:
    """The text with one piece repeated, up to any size."""
    at = chance.randrange(len(text))
    unit = chance.choice((text[at : at + chance.randint(1, 20)], "".join(chance.choices(ODD, k=chance.randint(1, 2)))))
    rest = chance.choice((text[at:], ""))
    return lambda size: text[:at] + unit * (size // len(unit)) + rest


def _give_up(*_: object) -> None:
    raise Hung


def seconds(target: Target, text: str) -> float:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, HUNG_SECONDS)
    try:
        with suppress(*REFUSALS):
            target.parse(text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start


def fuzz(target: Target, chance: random.Random, budget: float) -> tuple[int, dict[str, str]]:
    """How many inputs were tried, and an input for each fault."""
    faults, tried, deadline = {}, 0, time.process_time() + budget
    while time.process_time() < deadline:
        tried += 1
        sample = chance.choice((target.samples[0], chance.choice(target.samples))) or " "
        try:
            if tried % 10:
                seconds(target, text := mutated(sample, chance))
                continue
            sized = pump(sample, chance)
            if not target.is_timed(text := sized(100)):
                continue
            small = seconds(target, text := sized(PUMPED_CHARACTERS))
            if small * GROWTH**2 > NOTICEABLE_SECONDS:
                large = seconds(target, text := sized(PUMPED_CHARACTERS * GROWTH))
                if large > max(NOTICEABLE_SECONDS, small * WORST_RATIO) and seconds(target, text) > small * WORST_RATIO:
                    faults[f"{small:.2f} s grows to {large:.2f} s on {text[len(text) // 2 :][:24]!r}"] = text
        except (Exception, Hung) as error:
            faults.setdefault(_described(error), text)
    return tried, faults


def fuzz_checkout(checkout: Path, chance: random.Random, budget: float) -> tuple[int, dict[str, str]]:
    """Whole commands on a copy in which a third of the files are mutated, which reaches resolvers and frameworks."""
    faults, tried, deadline = {}, 0, time.process_time() + budget
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(checkout, f"{scratch}/copy", symlinks=True, ignore=shutil.ignore_patterns(".git")))
        repository = open_repository(copy)
        originals = {path: text for path in repository.paths if (text := repository.read(path)) and len(text) < 30_000}
        originals = {path: text for path, text in originals.items() if not (copy / path).is_symlink()}
        while time.process_time() < deadline:
            tried += 1
            for path, text in originals.items():
                (copy / path).write_bytes((text if chance.randrange(3) else mutated(text, chance)).encode())
            for command in COMMANDS:
                try:
                    seconds(Target(partial(_run, command, copy), []), "")
                except (Exception, Hung) as error:
                    faults.setdefault(_described(error), "".join(traceback.format_exception(error)))
    return tried, faults


def _run(command: str, folder: Path, _: str) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        try:
            archmate([*command.split(), str(folder)])
        except (RecursionError, UnreadableError) as error:
            raise AssertionError(f"one file failed the command, at {_described(error)}") from error


def _described(error: BaseException) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if "/src/archmate/" in frame.filename]
    return (
        f"{type(error).__name__} at {own[-1].filename.rpartition('/src/')[2]}:{own[-1].lineno}" if own else str(error)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=5, help="CPU time for each parser")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", help="names of parsers, with commas between them")
    parser.add_argument("--whole", action="store_true", help="run commands on mutated copies of the checkouts")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that show a fault")
    options = parser.parse_args()
    os.environ.pop("ARCHMATE_MODEL", None)
    signal.signal(signal.SIGVTALRM, _give_up)
    total = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ARCHMATE_HOME=f"{scratch}/home", ARCHMATE_DEBUG="1", ARCHMATE_JOBS="1")
        known = {name: partial(fuzz, target) for name, target in targets(options.checkouts, Path(scratch)).items()}
        if options.whole:
            known = {checkout.name: partial(fuzz_checkout, checkout) for checkout in options.checkouts}
        for name in options.only.split(",") if options.only else known:
            tried, faults = known[name](random.Random(options.seed), options.seconds)
            print(f"{name}: {tried} inputs, {len(faults)} faults", flush=True)
            for number, (fault, text) in enumerate(faults.items()):
                print(f"  {number}: {fault}")
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    (options.keep / f"{name}-{number}").write_bytes(text.encode())
            total += len(faults)
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
