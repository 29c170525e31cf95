"""Libraries and languages with their versions."""

import re
from collections import Counter
from collections.abc import Sequence

from archmate.analysis.queries.answer import Item
from archmate.graph.codebase import Codebase
from archmate.graph.columns import TEST
from archmate.graph.packed import PackedGraph
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, counted

_ALSO_CALLED = {"golang": "go", "jdk": "java", "jvm": "java", "node": "nodejs", "ts": "typescript", "js": "javascript"}


def libraries_named(graph: PackedGraph, name: str, numbers: Sequence[int], *, together: bool = False) -> list[int]:
    """Those that bear the very name; else those whose own name or group starts with it; else those that hold it.

    With `together`, a library is taken with its companions, as `jackson` with all of its artifacts.
    """
    wanted, tiers = _letters(name), {}
    for number in numbers if wanted else ():
        full = graph.names[number]
        parts = [_letters(part) for part in re.split("[:/]", re.sub(r"/v\d+$", "", full))]
        group_endings = [_letters(full.partition(":")[0].split(".", at)[-1]) for at in range(1, 4)]
        if name.lower() == full.lower():
            tiers[number] = -1
        elif wanted in (_letters(full), parts[-1]):
            tiers[number] = int(together and ":" in full)
        elif any(part.startswith(wanted) for part in parts) or wanted in group_endings:
            tiers[number] = 1
        elif wanted in _letters(full):
            tiers[number] = 2
    if not tiers and wanted.endswith("js"):
        return libraries_named(graph, wanted.removesuffix("js"), numbers, together=together)
    best = min(tiers.values(), default=0)
    return [number for number, tier in tiers.items() if tier == best]


def with_stated_versions(graph: PackedGraph, numbers: list[int]) -> list[int]:
    """A library with no version takes it from one of its group that has one, which then answers for it."""
    stated = [number for number in graph.of_kind("library") if graph.details[number]["version"]]
    found = []
    for number in numbers:
        group = graph.names[number].partition(":")[0]
        setting = [other for other in stated if graph.names[other].partition(":")[0] == group]
        plugins = [other for other in setting if graph.names[other] == group]
        if graph.details[number]["version"]:
            found.append(number)
        elif set(setting).isdisjoint(numbers):
            found += plugins or [number]
    return list(dict.fromkeys(found))


def library_item(graph: PackedGraph, number: int) -> Item:
    version = graph.details[number]["version"]
    detail = Phrase("for development", "仅用于开发") if graph.roles[number] == TEST else ""
    unstated = Phrase("its version is set outside this repository, or not at all", "版本由仓库之外决定，或未指定")
    name = f"{graph.names[number]} {version}".strip()
    return Item(name, "library", graph.file(number), graph.lines[number], detail if version else unstated)


def language_items(codebase: Codebase, name: str | None, folder: str) -> list[Item]:
    """Each version that is stated, then the languages whose version is not."""
    from archmate.manifests.language_versions import language_versions

    prefix = f"{folder}/" if folder else ""
    files = [file for file in codebase.production if file.path.startswith(prefix)]
    sizes = Counter(LANGUAGES[file.language].title for file in files)
    sizes.update({} if folder else {other.name: other.files for other in codebase.coverage.other_languages})
    items: dict[str, Item] = {}
    for language, version, file, line in language_versions(codebase.repository):
        applies = file.startswith(prefix) or prefix.startswith(file.rpartition("/")[0])
        if applies and (name or language in sizes):
            detail = counted(sizes[language], "file", "个文件") if sizes[language] else ""
            items.setdefault(f"{language} {version}", Item(f"{language} {version}", "language", file, line, detail))
    unstated = Phrase("{}; no version is stated", "{}；未声明版本")
    for language in sizes.keys() - {key.partition(" ")[0] for key in items}:
        items[language] = Item(language, "language", "", 0, unstated.fill(counted(sizes[language], "file", "个文件")))
    wanted = _ALSO_CALLED.get(_letters(name or ""), _letters(name or ""))
    chosen = [item for item in items.values() if wanted in ("", _letters(item.name.partition(" ")[0]))]
    return sorted(chosen, key=lambda item: (-sizes[item.name.partition(" ")[0]], item.name.partition(" ")[0]))


def _letters(name: str) -> str:
    return re.sub(r"[^\w+#]|_", "", name.lower())
