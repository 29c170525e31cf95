"""What redaction catches, what it hides needlessly, and how its time grows.

python benchmarks/redaction.py cases [--list SET]      the model-labelled sets in redaction_cases/
python benchmarks/redaction.py restyled                those cases indented, diffed, numbered, quoted and wrapped
python benchmarks/redaction.py corpus CHECKOUT... [--sample N]
python benchmarks/redaction.py time
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from pathlib import Path

from redaction_cases import FOLDER, read_cases

from archmate.audit.redaction import Redaction
from archmate.audit.restoration import PLACEHOLDER

SEEDS = range(10)
SIZES = (25_000, 100_000, 400_000)
WORST_CASES = [
    *("a", "1", "1 ", "a.", "a@", "@a.", "://", "://a:", "x://a:b@", "sk-", "eyJ", "+1", '"', "\\"),
    *("password", "password=", 'password="', "password ", "pwd>", "pwd(", "pwd=a(", "密码", "密码是", "token is "),
    *("a,password\n", "a|", "insert into a (pwd) values ('", "pwd = when {", "pwd = if (", "pwd, ", "pwd() "),
    *("pwd = a(", "pwd = a[]", "setPwd(a(", "pwd: a ? ", "pwd=a or ", 'pwd="{{'),
    *("mysql ", "curl -u ", "phone", "-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----AAAA", "[REDACTED_"),
    *(
        "pwd=a1b2c3 ",
        "https://a.b/?pwd=a1b2c3&",
        "'//a.b/x@y.zz",
        "pwd: abc def ",
        "密码Ab12cd，",
        "aB1-",
        "sess",
        "?key=",
    ),
    *("key:\n ", "api:\n  key: a\n", "password: abc\n", "  pwd = abc\n", "token: |\n", "secrets:\n - a\n", "pwd=\\\n"),
    *(
        '{"pwd":',
        "(pwd ",
        "<pwd>",
        "value: a\n",
        "1: +",
        '\\"',
        '"\\n',
        '"pwd":"a" ',
        "pwd=<<A\n",
        'pwd="a"+',
        " ",
        "\n",
        "#",
    ),
    *(
        "pwd=`",
        "pwd=(",
        "pwd: a ",
        "a/",
        "pwd.",
        "data:\n a: b\n",
        "token ",
        'tokens=["a",',
        "pwd #\n",
        *("? pwd\n", "secretToken", '"A_PWD",', "key --value", "signWith(a(", '"pwd a" ', "+-\n++\n", "$a"),
        *('"file":"a.yml","pwd":1,', "a.yml:pwd: x\n", "```yaml\n{pwd: ", "pwd: a(b)\n"),
        *("A_PWD,a\n", "pwd,", 'pwd,"a""', "pwd,value,", "pwd,a\n\n", "```csv\npwd, a\n", "pwd;a\na,b,c\n", "pwd,\n"),
        *("insert into a values ", "insert into a values ('a.pwd','", "a:5432:", "**pwd**: "),
    ),
]


def each_line(form):
    return lambda text: "\n".join(form.format(*numbered) for numbered in enumerate(text.split("\n"), 98))


DRESSES = {
    "indented": each_line("        {1}"),
    "added in a diff": each_line("+{1}"),
    "removed in a diff": each_line("-{1}"),
    "numbered": each_line("{}: {}"),
    "listed by cat -n": each_line("{:6}\t{}"),
    "in a JSON string": lambda text: json.dumps({"output": text}),
    "numbered, in a JSON string": lambda text: json.dumps({"output": each_line("{}| {}")(text)}, ensure_ascii=False),
    "wrapped": lambda text: re.sub(r"""((?<=\w) =|(?<=\w)\(|(?<="),) ?(?=["']\w)""", "\\1\n        ", text),
}


def hidden_spans(text):
    redaction = Redaction()
    hidden, shift = redaction.hide(text), 0
    for found in PLACEHOLDER.finditer(hidden):
        value = redaction.restore(found[0])
        start = found.start() + shift
        shift += len(value) - len(found[0])
        yield range(start, start + len(value)), found[0][10:].rpartition("_")[0].lower()


def is_right(case):
    """Every character of every value is hidden. In a case with no value, nothing is."""
    hidden = {offset for span, _ in hidden_spans(case.text) for offset in span}
    return all(hidden.issuperset(value) for value in case.values) if case.values else not hidden


def share(verdicts):
    return f"{sum(verdicts) / len(verdicts):.1%} of {len(verdicts) // len(SEEDS)}"


def cases(arguments):
    for name in sorted(path.stem for path in FOLDER.glob("*.txt")):
        fillings = list(zip(*(read_cases(name, seed) for seed in SEEDS), strict=True))
        judged = [(case, is_right(case)) for filled in fillings for case in filled]
        caught = share([right for case, right in judged if case.values])
        spared = share([right for case, right in judged if not case.values])
        print(f"{name}: caught whole {caught}, ordinary text left alone {spared}")
        for filled in fillings if name == arguments.list else ():
            if wrong := [case for case in filled if not is_right(case)]:
                print(f"  {len(wrong)}/{len(SEEDS)} {Redaction().hide(wrong[0].text)[:150]!r}")


def restyled(_):
    """Each development case that is caught, in each dress. No piece of its values may show."""
    caught = [case for case in read_cases("development", 0) if case.values and is_right(case)]
    for name, dress in DRESSES.items():
        leaks = []
        for case in caught:
            hidden = Redaction().hide(dress(case.text))
            left = Redaction().hide(case.text)
            pieces = (line for span in case.values for line in case.text[span.start : span.stop].split("\n"))
            if any(piece[-12:] in hidden and piece[-12:] not in left for piece in pieces):
                leaks.append(hidden)
        print(f"{name}: {len(caught) - len(leaks)} of {len(caught)} stay caught")
        print(*(f"  {leak[:150]!r}\n" for leak in leaks), sep="", end="")


def texts_in(checkout):
    for path in sorted(checkout.rglob("*")):
        if ".git" not in path.parts and path.is_file() and b"\0" not in (data := path.read_bytes()):
            yield path, data.decode(errors="replace"), len(data)


def corpus(arguments):
    """Addresses and private keys are recognised by their form. Other values are counted, as they may be false."""
    doubtful, total = [], 0
    for checkout in arguments.checkouts:
        kinds, megabytes, earlier = Counter(), 0, len(doubtful)
        for path, text, size in texts_in(checkout):
            megabytes += size / 1e6
            for span, kind in hidden_spans(text):
                kinds[kind] += 1
                if kind not in ("email", "private_key"):
                    before, value = text[max(0, span.start - 36) : span.start], text[span.start : span.stop]
                    doubtful.append(f"{path.suffix} {kind} {before + '«' + value[:40] + '»'!r}")
        total += megabytes
        rate = (len(doubtful) - earlier) / megabytes
        print(f"{checkout.name}: {megabytes:.1f} MB, {rate:.1f} doubtful per MB, {dict(kinds.most_common())}")
    print(f"all: {total:.1f} MB, {len(doubtful)} doubtful, {len(doubtful) / total:.1f} per MB")
    print(*sorted(random.Random(0).sample(doubtful, min(arguments.sample, len(doubtful)))), sep="\n")


def seconds_for(text):
    start = time.process_time()
    redaction = Redaction()
    redaction.restore(redaction.hide(text))
    return time.process_time() - start


def growth(_):
    """CPU microseconds a character, to hide and restore. They stay level as the size grows if the time is linear."""
    units = {"ordinary code": Path(argparse.__file__).read_text(encoding="utf-8")}
    units["distinct secrets"] = "\n".join(case.text for seed in range(50) for case in read_cases("development", seed))
    units |= {repr(unit): unit for unit in WORST_CASES}
    seconds_for(units["distinct secrets"][:20_000])
    print(f"{'characters':36}", *(f"{size:8,}" for size in SIZES))
    for name, unit in units.items():
        costs = [seconds_for((unit * (size // len(unit) + 1))[:size]) / size * 1e6 for size in SIZES]
        print(f"{name:36}", *(f"{cost:8.2f}" for cost in costs))
    short = "How do I read a CSV file with pandas in Python 3?"
    print(f"a short request: {sum(seconds_for(short) for _ in range(1000)) * 1000:.0f} microseconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("cases").add_argument("--list", help="print this set's wrong cases")
    of_corpus = commands.add_parser("corpus")
    of_corpus.add_argument("checkouts", type=Path, nargs="+")
    of_corpus.add_argument("--sample", type=int, default=0, help="print this many doubtful values, to label")
    commands.add_parser("restyled")
    commands.add_parser("time")
    given = parser.parse_args()
    {"cases": cases, "restyled": restyled, "corpus": corpus, "time": growth}[given.command](given)
