"""A document's clauses and its good and bad examples, found with no model, so that none can be dropped."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from archmate.functions.standards.passages import Passage, passages_of

_GOOD = r"good|correct|right|valid|preferred|recommended|compliant|ok|do|正例|正确|推荐|好的?|正面"
_BAD = (
    r"bad|incorrect|wrong|invalid|avoid|non-?compliant|(?:don['’]t|do not)(?: use)?|counter-?"
    r"|反例|错误|不推荐|不正确|不好的?|反面"
)
_NOUN = r"(?: ?(?:examples?|示例|例子|写法|做法))?"
_LABEL = re.compile(
    rf"(?:(?:^|(?<=[\s(（,;，；。*]))(?:(?P<bad>{_BAD})|{_GOOD}){_NOUN}\**\s?[:：]"
    rf"|[【\[](?:(?P<bracketed>反例)|正例)[】\]][:：]?"
    rf"|(?:(?P<sign>[❌✗✘👎])|[✅✓✔👍])\ufe0f?(?:[\s*]*(?:{_BAD}|{_GOOD}){_NOUN}\b\**[:：]?)?)\**",
    re.IGNORECASE,
)
_LABEL_ALONE = re.compile(rf"\W*(?:(?P<bad>{_BAD})|{_GOOD}){_NOUN}\W*", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)(?://|#)\s*(.*)")
_REQUEST = r"(?:(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) )?(?<![\w/])/[\w{][!#-&*+\--:=?-Z_a-~]*"
_COLONS = (":", "：")
_NAME = r"[A-Za-z_$][\w$.-]*"
_NAMES = re.compile(
    rf"\s*{_NAME}(?:(?:\(\))?(?:\s*[,、，/]\s*| or | and ){_NAME})*\s*(?:[(（].*|[.。,，;；)）\s]*)", re.ASCII
)
_NORMATIVE = re.compile(
    r"(?i)\b(must|should|shall|never|always|do not|don't)\b|必须|禁止|不得|应当|应该|不允许|不能|严禁"
)
_SENTENCE_END = re.compile(
    r"`[^`]*`|[(（][^()（）]*[)）]|\b(?:e\.g|i\.e|vs)\.|([。！？；]|[.!?](?=\s+[A-Z`*])|;(?=\s))"
)


class Example(NamedTuple):
    text: str
    line: int
    good: bool
    language: str | None = None
    """Set for a block of code."""


@dataclass
class Clause:
    id: str
    """`L12`, and `L12.2` for the second on that line."""
    text: str
    line: int
    heading: str
    passage: int
    """The line of its paragraph or list item, whose clauses share its examples."""
    lead_in: str = ""
    """The sentence before it in its paragraph, or the one that opens its list."""
    examples: list[Example] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    """The blocks after it that are not marked good or bad."""


def clauses_of(text: str) -> list[Clause]:
    reader = _Reader()
    for passage in passages_of(text):
        reader.read(passage)
    return reader.clauses


class _Reader:
    def __init__(self) -> None:
        self.clauses: list[Clause] = []
        self._heading = ""
        self._good: bool | None = None
        """What a label that stands alone says of the passages after it."""
        self._on_line: Counter[int] = Counter()

    def read(self, passage: Passage) -> None:
        text = "\n".join(passage.lines)
        if passage.kind == "code":
            self._code(passage)
        elif passage.kind == "row":
            self._row(passage)
        elif self.clauses and (good := _label_alone(text)) is not None:
            self._good = good
        elif passage.kind == "heading":
            self._heading, self._good = text, None
            if _NORMATIVE.search(text):
                self._add(text, passage.line, passage)
        elif self._good is not None and not _LABEL.search(text) and _is_bare(text):
            self.clauses[-1].examples += [Example(value, passage.line, self._good) for value in _values(text)]
        else:
            self._prose(text, passage)

    def _prose(self, text: str, passage: Passage) -> None:
        """A sentence that is more than a label and its examples is a clause."""
        self._good = None
        for start, sentence in _sentences(text):
            line = passage.line + text.count("\n", 0, start)
            first, *labelled = _labelled(sentence)
            if not (labelled and self.clauses and not re.search(r"\w", first[1]) and _is_bare(labelled[0][1])):
                self._add(sentence, line, passage)
            for good, rest in labelled:
                self.clauses[-1].examples += [Example(value, line, good) for value in _values(rest)]
                self._good = None if rest.strip() else good

    def _row(self, passage: Passage) -> None:
        self._add(" | ".join(passage.lines), passage.line, passage)
        for label, cell in zip(passage.labels, passage.lines, strict=False):
            if (good := _label_alone(label)) is not None and self.clauses:
                self.clauses[-1].examples += [Example(value, passage.line, good) for value in _values(cell)]

    def _code(self, passage: Passage) -> None:
        """Comments such as `// bad` divide a block, or mark one line of it."""
        groups: list[tuple[bool | None, int, list[str]]] = [(self._good, passage.line, [])]
        for number, line in enumerate(passage.lines, passage.line):
            comment = _COMMENT.search(line)
            good = _label_starting(comment[1] if comment else line)
            if good is None:
                groups[-1][2].append(line)
            elif code := (line[: comment.start()] if comment else _labelled(line.strip())[-1][1]).strip():
                groups += [(good, number, [] if _label_alone(code) is not None else [code])]
                groups += [(groups[-2][0], number + 1, [])] if groups[-1][2] else []
            else:
                groups.append((good, number + 1, []))
        for good, number, lines in groups:
            if (code := "\n".join(lines).strip("\n")).strip():
                self._attach(code, number, good, passage)
        self._good = None

    def _attach(self, code: str, line: int, good: bool | None, passage: Passage) -> None:
        if not self.clauses:
            self._add(code, line, passage)
        elif good is None:
            self.clauses[-1].code.append(code)
        elif all(re.fullmatch(rf"{_REQUEST}(?: HTTP/\S+)?|{_NAME}|", line.strip()) for line in code.split("\n")):
            lines = enumerate(code.split("\n"), line)
            self.clauses[-1].examples += [Example(value, number, good) for number, at in lines for value in _values(at)]
        else:
            self.clauses[-1].examples.append(Example(code, line, good, passage.labels[0]))

    def _add(self, text: str, line: int, passage: Passage) -> None:
        self._on_line[line] += 1
        id = f"L{line}" if self._on_line[line] == 1 else f"L{line}.{self._on_line[line]}"
        if passage.kind != "code":
            text = re.sub(r"(?<=[^\0-\x7f])\n(?=[^\0-\x7f])", "", text).replace("\n", " ")
        clause = Clause(id, text, line, self._heading, passage.item or passage.line)
        if (last := self.clauses[-1] if self.clauses else None) and last.heading == clause.heading:
            if last.passage == clause.passage or last.text.endswith(_COLONS):
                clause.lead_in = last.text
            elif passage.item and last.lead_in.endswith(_COLONS):
                clause.lead_in = last.lead_in
        self.clauses.append(clause)


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found[1]]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        sentence = text[start:end].lstrip()
        if re.search(r"\w", sentence):
            yield end - len(sentence), sentence.rstrip()


def _labelled(text: str) -> list[tuple[bool, str]]:
    """The text before the first label, and then whether each label says good, with the text after it."""
    labels = list(_LABEL.finditer(text))
    starts, ends = [0, *(label.end() for label in labels)], [*(label.start() for label in labels), len(text)]
    good = [True, *(not any(label.groups()) for label in labels)]
    return [(is_good, text[start:end]) for is_good, start, end in zip(good, starts, ends, strict=True)]


def _label_alone(text: str) -> bool | None:
    found = _LABEL_ALONE.fullmatch(text) or _LABEL.fullmatch(text)
    return not any(found.groups()) if found else None


def _label_starting(text: str) -> bool | None:
    found = _LABEL.match(text.strip())
    return not any(found.groups()) if found else _label_alone(text)


def _is_bare(text: str) -> bool:
    """Whether it begins with an example and demands nothing of its own."""
    values = _values(text)
    begins = bool(values) and text.lstrip("*` ").startswith(values[0]) and not _NORMATIVE.search(text)
    return begins or not text.strip()


def _values(text: str) -> list[str]:
    """A remark in brackets, such as "(use `/orders`)", holds no example."""
    text = re.sub(r"(`[^`]*`)|\s\([^()]*\)|（[^（）]*）", r"\1", text)
    text = re.split(r"(?i)\b(?:use|instead|should be|rather than)\b|应为|改为|应该|而不是", text)[0]
    if values := re.findall(r"`([^`]+)`", text) or re.findall(_REQUEST, text, re.ASCII):
        return [alternative.strip().rstrip(".") for value in values for alternative in value.split(" / ")]
    names = re.findall(_NAME, text, re.ASCII) if _NAMES.fullmatch(text) else []
    return [name.rstrip(".") for name in names if name not in ("or", "and")]
