"""Text in both of Archmate's languages. Results carry both, and the renderer picks one."""

from collections.abc import Iterable
from typing import Literal, Self

Lang = Literal["en", "zh"]


class Phrase(str):
    """An English string that also knows its Chinese form."""

    zh: str

    def __new__(cls, en: str, zh: str) -> Self:
        phrase = super().__new__(cls, en)
        phrase.zh = zh
        return phrase

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.zh

    def fill(self, *values: object) -> "Phrase":
        """Fill the `{}` fields of both forms; a value that is a Phrase is translated too."""
        chinese = (value.zh if isinstance(value, Phrase) else value for value in values)
        return Phrase(self.format(*values), self.zh.format(*chinese))


def translate(text: str, lang: Lang) -> str:
    return text.zh if lang == "zh" and isinstance(text, Phrase) else str(text)


def listed(items: Iterable[str], en: str = ", ", zh: str = "、") -> Phrase:
    parts = list(items)
    return Phrase(en.join(parts), zh.join(translate(part, "zh") for part in parts))


def counted(number: int, noun: str, zh: str, plural: str = "") -> Phrase:
    """`counted(2, "file", "个文件")` is "2 files" and "2 个文件"."""
    return Phrase(f"{number:,} {noun if number == 1 else plural or noun + 's'}", f"{number:,} {zh}")


def language_of(request: str) -> Lang:
    return "zh" if any("\u4e00" <= character <= "\u9fff" for character in request) else "en"
