"""Inferring the path globs that assign files to layers, future files included."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from archmate.analysis.locations import word_set

_MAX_GLOBS, _MAX_LISTED_FILES = 5, 4
_MIN_FOR_A_FOLDER = 3
_MIN_SHARE, _ENOUGH = 0.05, 10
_SHORT = 3
"""The number of folders that a glob may spell out before it is shortened."""
_MISPLACED, _SWEPT_IN = -3.0, -0.6
"""What it costs to put a file in the wrong layer, or in one when it has none. Placing a file rightly gains 1."""
_ROLE_WORDS = word_set(
    "controller service repository dao entity model viewmodel presenter activity fragment screen dialog resource api"
)
_NAME_ENDING = r"([._-][a-z]+|(?<=.)(?:ViewModel|[A-Z][a-z]+|API|DAO))(Impl|V\d+)?\.\w+$"

_Reach = dict[str, int]
"""The files that a glob matches, each with how far out: 0 for the file itself, 1 for its folder."""


def globs_for(
    layer_of: Mapping[str, str], paths: Collection[str], words: Mapping[str, Collection[str]]
) -> dict[str, list[str]]:
    """Choose greedily, as the checker would match: the innermost glob wins.

    `words` are what each layer's folders and files are called. A glob that would place only a stray or two is left out.
    """
    candidates = _candidates(layer_of, paths, words)
    sizes = Counter(layer_of.values())
    placed: dict[str, tuple[int, str]] = {}
    chosen = defaultdict(list)

    def gain(glob: str, layer: str) -> float:
        total = 0.0
        for path, distance in candidates[glob, layer].items():
            nearest, holder = placed.get(path, (distance + 1, ""))
            if distance == nearest and holder != layer:
                return 0  # a tie stops the check
            if distance < nearest:
                total += _worth(layer, layer_of.get(path)) - _worth(holder, layer_of.get(path))
        return round(total * _appeal(glob), 6) if total > min(_MIN_SHARE * sizes[layer], _ENOUGH) else 0

    while candidates:
        loss, _, glob, layer = min((-gain(glob, layer), len(glob), glob, layer) for glob, layer in candidates)
        if loss >= 0:
            break
        chosen[layer].append(glob)
        for path, distance in candidates[glob, layer].items():
            placed[path] = min(placed.get(path, (distance, layer)), (distance, layer))
        if len(chosen[layer]) == _MAX_GLOBS:
            candidates = {key: reach for key, reach in candidates.items() if key[1] != layer}
    folders = {path[:end] for path in paths for end, character in enumerate(path) if character == "/"}
    return {layer: [_shortened(glob, folders) for glob in globs] for layer, globs in chosen.items()}


def _shortened(glob: str, folders: Collection[str]) -> str:
    """With `**` for as many of its first folders as it needs no name of."""
    folder, _, last = glob.rpartition("/")
    names = folder.split("/")
    if len(names) <= _SHORT or folder not in folders:
        return glob
    for start in ("", f"{names[0]}/"):
        for count in range(2, _SHORT + 1):
            end = "/".join(names[-count:])
            if sum(other.startswith(start) and f"/{other}".endswith(f"/{end}") for other in folders) == 1:
                return f"{start}**/{end}/{last}"
    return glob


def _appeal(glob: str) -> float:
    """A convention holds for new files anywhere, a folder for those in it, and a list of files for none."""
    return 1.2 if "**/" in glob else 1 if "*" in glob else 0.7


def _worth(layer: str, right: str | None) -> float:
    return 0 if not layer else 1 if layer == right else _MISPLACED if right else _SWEPT_IN


def _candidates(
    layer_of: Mapping[str, str], paths: Iterable[str], words: Mapping[str, Collection[str]]
) -> dict[tuple[str, str], _Reach]:
    """A folder is a candidate only if it is named for the layer or holds nothing else. Others get files of any role."""
    reach: defaultdict[str, _Reach] = defaultdict(dict)
    wanted = set()
    neighbours = defaultdict(list)
    for path in paths:
        *folders, name = re.sub(r"[{},*\\]", "?", path).split("/")
        layer = layer_of.get(path)
        own = words[layer] if layer else ()
        for glob, distance, apt in (*_folder_globs(folders, name, own), *_name_globs(folders, name, own)):
            reach[glob][path] = distance
            if layer and apt:
                wanted.add((glob, layer))
        if layer:
            neighbours["".join(f"{folder}/" for folder in folders), layer].append((name, path))
    candidates = {(glob, layer): reach[glob] for glob, layer in wanted}
    for (folder, layer), files in neighbours.items():
        names = ",".join(name for name, _ in files)
        everything = f"{folder}*.{files[0][0].rpartition('.')[2]}"
        if len(files) >= _MIN_FOR_A_FOLDER and reach[everything].keys() == {path for _, path in files}:
            candidates[everything, layer] = reach[everything]
        elif len(files) <= _MAX_LISTED_FILES:
            glob = folder + (f"{{{names}}}" if len(files) > 1 else names)
            candidates[glob, layer] = {path: 0 for _, path in files}
    return candidates


def _folder_globs(folders: list[str], name: str, words: Collection[str]) -> Iterator[tuple[str, int, bool]]:
    inside = any(folder in words for folder in folders)
    yield "/".join([*folders, "*." + name.rpartition(".")[2]]), 1, inside
    inside = False
    for depth, folder in enumerate(folders, 1):
        distance, inside = len(folders) - depth + 1, inside or folder in words
        yield "/".join([*folders[:depth], "**"]), distance, inside
        yield from ((f"{start}{folder}/**", distance, folder in words) for start in _starts(folders)[:depth])


def _name_globs(folders: list[str], name: str, words: Collection[str]) -> Iterator[tuple[str, int, bool]]:
    # Just below a short top folder, which leaves out namesakes that lie deeper, in another layer's folder.
    level = [folders[0] + "/*" * (len(folders) - 1) + "/"] if 1 < len(folders) <= _SHORT else []
    for start in (*_starts(folders), *level):
        yield start + name, 0, name.rpartition(".")[0] in words
        if ending := re.search(_NAME_ENDING, name):
            word = ending[1].strip("._-").lower()
            yield f"{start}*{ending[0]}", 0, word in words or word in _ROLE_WORDS


def _starts(folders: list[str]) -> list[str]:
    """Anywhere, or only under the top folder, which leaves a frontend beside it alone."""
    return ["**/", *(f"{top}/**/" for top in folders[:1])]
