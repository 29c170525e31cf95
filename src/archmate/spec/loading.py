"""Reading rules from a string, a file or a preset, and following their includes."""

import os
from collections.abc import Sequence
from pathlib import Path

from archmate.errors import RulesError, UsageError, describe
from archmate.files import RULES_FILE, read_user_file
from archmate.phrase import Phrase, listed
from archmate.spec.meaning import Builder
from archmate.spec.model import PRESET as PRESET
from archmate.spec.model import Spec
from archmate.spec.reader import Reader
from archmate.spec.source import Problem, Source, suggest
from archmate.spec.statements import Statement
from archmate.spec.tokens import quote

FORMAT_VERSION = 1
_PRESETS = Path(__file__).with_name("presets")
_MAX_INCLUDES = 100


def parse(text: str, name: str = "rules", root: Path | None = None) -> Spec:
    """Rules from a string, which may include presets, and files under `root`. Raises RulesError with every error."""
    return valid(read_text(text, name, root))


def validate(text: str, name: str = "rules", root: Path | None = None) -> list[Problem]:
    """The errors and warnings in a string of rules. `str(problem)` has the place, a caret and a suggestion."""
    return read_text(text, name, root).problems


def load(path: Path, within: Sequence[Path] | None = None, name: str = "") -> Spec:
    """Rules from a file. With `within`, it and all that it includes must lie in those resolved folders."""
    return valid(read_file(path, within, name))


def preset(*names: str) -> Spec:
    return parse("\n".join(f"include({quote(PRESET + name)})" for name in names), "--spec")


def preset_names() -> list[str]:
    return sorted(file.stem for file in _PRESETS.glob("*.rules"))


def read_text(text: str, name: str, root: Path | None = None) -> Spec:
    """Like `parse`, but errors are among the spec's `problems`."""
    loader = _Loader(within=[root] if root else ())
    loader.read(text, name, root and root / RULES_FILE)
    return loader.finish()


def read_file(path: Path, within: Sequence[Path] | None = None, name: str = "") -> Spec:
    """Like `load`, but errors are among the spec's `problems`."""
    loader = _Loader(within)
    if not loader.may_read(path):
        raise RulesError(
            Phrase(
                "{} is a link that leaves the repository, so it is not read.", "{} 是指向仓库之外的链接，因此不会读取。"
            ).fill(name or path)
        )
    loader.read(read_user_file(path), name or str(path), path)
    return loader.finish()


def valid(spec: Spec) -> Spec:
    refuse(spec.problems)
    return spec


def refuse(problems: list[Problem]) -> None:
    """Raise if any of these is an error."""
    if errors := [problem.text for problem in problems if problem.severity == "error"]:
        raise RulesError(listed(errors, "\n\n", "\n\n"))


class _Loader:
    def __init__(self, within: Sequence[Path] | None) -> None:
        self._within = within
        self._builder = Builder()
        self._sources: list[Source] = []
        self._open: dict[str, str] = {}
        """The names of the files being read, outermost first, by their real paths."""

    def read(self, text: str, name: str, path: Path | None) -> None:
        reader = Reader(name)
        self._sources.append(reader.source)
        real = os.path.realpath(path) if path else ""
        self._open[real] = name
        reader.source.origin = name if name.startswith(PRESET) else real or name
        for block in reader.feed(text) + reader.close():
            for statement in block.statements:
                self._statement(statement, reader.source, path)
        del self._open[real]

    def finish(self) -> Spec:
        spec = self._builder.finish()
        problems = (problem for source in self._sources for problem in source.problems())
        return spec._replace(problems=list(dict.fromkeys(problems)))

    def may_read(self, path: Path) -> bool:
        """`.git` can hold a token, which an error's excerpt would print."""
        real = Path(os.path.realpath(path))
        return self._within is None or any(
            real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)
            for root in self._within
        )

    def _statement(self, statement: Statement, source: Source, path: Path | None) -> None:
        if statement.name == "include":
            for target, offset in zip(statement.values, statement.offsets, strict=True):
                if not source.full and (fault := self._include(target, source, path)):
                    source.error(offset, *fault)
        elif statement.name != "format_version":
            self._builder.add(statement, source)
        elif statement.values[0] != str(FORMAT_VERSION):
            message = Phrase(
                "These rules have format version {}; this release reads {}.",
                "这些规则的格式版本是 {}，而当前版本只能读取 {}。",
            ).fill(statement.values[0][:9], FORMAT_VERSION)
            raise RulesError(Phrase("{}: {} Upgrade Archmate.", "{}：{}请升级 Archmate。").fill(source.name, message))

    def _include(self, target: str, source: Source, including: Path | None) -> tuple[str, str] | None:
        if target.lower().startswith(PRESET):
            name = target.lower()
            if (stem := name.removeprefix(PRESET).strip()) not in preset_names():
                return Phrase("There is no preset {!r}.", "没有预设 {!r}。").fill(stem[:60]), suggest(
                    stem, preset_names()
                )
            path = _PRESETS / f"{stem}.rules"
        elif including is None:
            return Phrase("Only presets can be included here.", "此处只能引入预设。"), Phrase(
                'Write include("{}rest"), or state the rules in place.', '请写 include("{}rest")，或直接写出规则。'
            ).fill(PRESET)
        else:
            target = target.replace("\\", "/").replace("\0", "")
            path = including.parent / target
            name = os.path.normpath(os.path.join(os.path.dirname(source.name), target)).replace(os.sep, "/")
            if not self.may_read(path):
                advice = Phrase(
                    "Copy it in, or name the rules with --spec on the command line.", "请把它复制到仓库中。"
                )
                return Phrase(
                    "{} is outside the files that these rules may include.", "{} 不在这些规则可以引入的文件范围内。"
                ).fill(target), advice
            if not os.path.isfile(path):
                return (
                    Phrase("There is no file {}.", "没有文件 {}。").fill(name),
                    Phrase(
                        'The path starts at this file\'s folder; presets are "{}ddd".',
                        '路径从本文件所在的文件夹算起；预设写作 "{}ddd"。',
                    ).fill(PRESET),
                )
        if os.path.realpath(path) in self._open:
            return Phrase("The includes form a loop: {}.", "引入构成了循环：{}。").fill(
                " -> ".join([*self._open.values(), name])
            ), Phrase("Remove one of them.", "请删除其中一处。")
        if len(self._sources) > _MAX_INCLUDES:
            return Phrase("There are more than {} includes.", "引入超过了 {} 个。").fill(_MAX_INCLUDES), Phrase(
                "Include each file once.", "每个文件只需引入一次。"
            )
        try:
            self.read(read_user_file(path), name, path)
        except UsageError as error:
            return describe(error), Phrase("Fix that file, or remove the include.", "请修正该文件，或删除这处引入。")
        return None
