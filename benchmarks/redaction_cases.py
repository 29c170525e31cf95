"""Reads the cases in redaction_cases/, and fills in their made-up values from a seed.

A case is one line, under a `== group` heading. «...» marks a value that must be hidden, ⏎ is a line break, and ‹...› is
generated: ‹h32› is 32 characters of an alphabet below, and ‹card 4 16 spaced› calls a generator with those arguments.
"""

import base64
import json
import random
import re
import string
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_suffix("")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "A": ALPHANUMERIC,
    "U": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
    "b": ALPHANUMERIC + "+/",
    "u": ALPHANUMERIC + "-_",
}


class Case(NamedTuple):
    group: str
    text: str
    values: list[range]


def characters(dice, alphabet, count):
    return "".join(dice.choices(ALPHABETS[alphabet], k=count))


def word(dice):
    stem = dice.choice(["Winter", "tiger", "Shop", "qwer", "Hangzhou", "maple", "Admin", "zxcv"])
    return stem + dice.choice(["", "", "_"]) + characters(dice, "d", dice.randint(2, 4))


def password(dice):
    ending = dice.choice(["", "", "!", "#", "$"])
    return characters(dice, "A", 4) + dice.choice("@#$%^&*!") + characters(dice, "A", 5) + ending


def jwt(dice):
    parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": characters(dice, "d", 8)}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, characters(dice, "u", 43)])


def pem(dice, form=""):
    label = f"{form} PRIVATE KEY" if form.isupper() else "PRIVATE KEY"
    lines = [f"-----BEGIN {label}-----", *(characters(dice, "b", 64) for _ in range(6)), f"-----END {label}-----"]
    return ("\\n" if form == "escaped" else "\n").join(lines)


def card(dice, prefix, length, form=""):
    digits = prefix + characters(dice, "d", int(length) - len(prefix) - 1)
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return {"": "", "spaced": " ", "dashed": "-"}[form].join(re.findall(".{1,4}", digits + str(-total % 10)))


def chinese_id(dice):
    birth = f"{dice.randint(1955, 2005)}{dice.randint(1, 12):02}{dice.randint(1, 28):02}"
    digits = dice.choice(["110105", "310115", "440305", "510107"]) + birth + characters(dice, "d", 3)
    return digits + "10X98765432"[sum(int(digit) * 2 ** (17 - place) for place, digit in enumerate(digits)) % 11]


GENERATORS = {"word": word, "password": password, "jwt": jwt, "pem": pem, "card": card, "id": chinese_id}


def generate(dice, recipe):
    name, *arguments = recipe.split()
    return GENERATORS[name](dice, *arguments) if name in GENERATORS else characters(dice, name[0], int(name[1:]))


def fill(dice, group, line):
    marked = re.sub("‹(.*?)›", lambda match: generate(dice, match[1]), line.replace("⏎", "\n"))
    text, values = "", []
    for index, piece in enumerate(re.split("[«»]", marked)):
        if index % 2:
            values.append(range(len(text), len(text) + len(piece)))
        text += piece
    return Case(group, text, values)


def read_cases(name, seed):
    dice = random.Random(seed)
    for section in re.split("(?m)^== ", (FOLDER / f"{name}.txt").read_text(encoding="utf-8"))[1:]:
        group, *lines = section.splitlines()
        yield from (fill(dice, group, line) for line in lines)
