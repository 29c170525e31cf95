"""The names in a repository, looked up as people write them: in any case, plural, split, or without a common prefix."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename, commonpath, dirname, splitext
from string import ascii_lowercase
from typing import TYPE_CHECKING, NamedTuple

from archmate.analysis.queries.descriptions import best_described, endpoints_described, is_a_description
from archmate.analysis.queries.things import Catalogue
from archmate.analysis.rules.words import words_of
from archmate.extractors.parts import NodeKind
from archmate.graph.targets import matching

if TYPE_CHECKING:
    from archmate.graph.codebase import Codebase

Readings = dict[str, str]
"""How a query writes a name as each kind of thing that it can be, the likeliest first."""
TRAITS = ("abstract", "private")
"""Among the readings, these say something more of a type or a function."""

_LISTED: tuple[NodeKind, ...] = ("service", "module", "entity", "table", "topic", "job")
_ORDER = ("service", "module", "type", "entity", "table", "topic", "package", "function", "job", "file")
_PLACES = ("service", "module", "package", "file")
_FOLDERS_OF_SIDE = {"backend": ("backend", "server", "api"), "frontend": ("frontend", "web", "ui", "client")}
_SHORTENED = ("service", "module", "entity", "table", "topic")
_MIN_SHARING_AN_AFFIX = 3
_PARAMETER = re.compile(r"\{[^/]*\}|<[^/]*>|(?<=/):\w+")
_MAX_PLAIN_PROJECTS = 2
_NEARLY_ALL = 0.9
_MIN_MISSPELT = 8


class _Entry(NamedTuple):
    kind: str
    spelling: str
    name: str


class Names:
    def __init__(self, codebase: "Codebase") -> None:
        self._codebase = codebase

    def readings(self, written: str) -> Readings:
        """The very spelling comes first, then others, then names that it is a part of."""
        if module := self._modules_by_project.get(written.lstrip(":")):
            return {"module": module}
        key = _key(words_of(written))
        entries = [*self._listed.get(key, ()), *self._declared(key)]
        if re.fullmatch(r"[A-Z][a-z\d]+[A-Z]\w*", written):
            entries = [entry for entry in entries if entry.kind != "function" or entry.name[0].isupper()]
        entries.sort(key=lambda entry: (entry.spelling != written, _ORDER.index(entry.kind)))
        found: Readings = {}
        if not written.replace("_", "").replace("-", "").replace(" ", "").isalnum():
            found = {node.kind: written for node in matching(self._codebase.graph, written)}
        folder = f"/{written.lower().replace('.', '/').strip('/')}/"
        is_top_folder = any(folder in "/".join(own.split("/")[:3]) + "/" for own in self._folders)
        is_top_folder |= written.endswith("s") and any(own.endswith(folder) for own in self._folders)
        if is_top_folder and written.islower() and all(entry.name != written for entry in entries):
            found.setdefault("package", f"package:{written}")
        for entry in entries:
            bearers = {other.name for other in entries if other[:2] == entry[:2]}
            found.setdefault(entry.kind, f"{entry.kind}:{entry.spelling if len(bearers) > 1 else entry.name}")
        is_folder = any(folder in own for own in self._folders)
        for kind in _SHORTENED:
            if kind == "entity" and is_folder:
                found.setdefault("package", f"package:{written}")
            is_whole = {"service": not self.has_services, "module": len({n for _, n in self._spellings[kind]}) == 1}
            if is_folder and is_whole.get(kind):
                continue  # a word of the whole program's name says less than a folder's
            name = None if kind in found else self._completed(kind, written)
            if name and not (is_folder and name == self._codebase.repository.name):
                found[kind] = f"{kind}:{name}"
        if (
            (not found or written.endswith("s"))
            and (annotation := self._annotations.get(key))
            and len(words_of(written)) > 1
        ):
            return {"annotation": annotation}
        if "type" not in found and " " in written and (name := self._type_ending_with(key)):
            found["type"] = f"type:{name}"
        if len(files := [path for stem, path in self._stems.items() if stem.endswith(folder)]) == 1:
            found.setdefault("file", files[0])
        if not found and len(words_of(written)) > 1 and len(files := self._files_by_key.get(key, [])) == 1:
            found["file"] = files[0]
        found |= self._traits(found)
        spellings = (f"-{key}-", f"-{'-'.join(_parts(written))}-")
        if key and any(spelling in library for library in self._libraries for spelling in spellings):
            is_its_name = written in self._library_names and all(entry.spelling != written for entry in entries)
            is_first = is_its_name and next(iter(found), "") in ("type", "function")
            is_first |= written.istitle() and found.keys() <= {"package", "file"}  # Kafka, beside a folder kafka
            library = {"library": f"library:{written}"}
            found = library | found if is_first else found | library
        if stem := self._path_words.get(key):
            found["path"] = stem
        return found

    def described_as(self, words: str, noun: str) -> Readings:
        """An entity, or a word for endpoints, by the Chinese of the code's own comments. `noun` is its concept."""
        if not is_a_description(words):
            return {}
        graph = self._catalogue.graph
        if noun == "kind:endpoint":
            return {"path": words} if endpoints_described(self._catalogue, words, graph.of_kind("endpoint")) else {}
        names = {graph.names[number] for number in best_described(self._catalogue, words, graph.of_kind("entity"))}
        return self.readings(names.pop()) if len(names) == 1 else {}

    def misspelt_as(self, written: str) -> str | None:
        """The one long name that it is with a letter left out, doubled or swapped, but never replaced."""
        key = _singular(written.replace("_", "").lower())
        if len(key) < _MIN_MISSPELT or not key.isalpha():
            return None
        inner = range(1, len(key) - 1)
        spellings = {key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in inner}
        spellings |= {key[:at] + letter + key[at:] for at in range(1, len(key)) for letter in ascii_lowercase}
        spellings |= {key[:at] + key[at + 1 :] for at in inner if key[at] == key[at + 1]}
        found = {name for spelling in spellings for name in self._symbols.get(spelling, ())}
        found = {name for name in found if name[0].isupper() == written[0].isupper()}
        return found.pop() if len(found) == 1 else None

    def member(self, owner: str, name: str) -> str | None:
        """How a query writes the function of that name in a type or a file."""
        owner = owner.removeprefix("type:").removeprefix("file:")
        spellings = (f"{owner}.{name}", f"{owner}:{name}")
        return next((spelling for spelling in spellings if matching(self._codebase.graph, spelling)), None)

    def placed(self, symbol: Readings, place: Readings) -> Readings:
        """Of the one type or function of that name in a service, a module, a folder or a file."""
        folders = [name.rpartition(":")[2].lower().replace(".", "/") for kind, name in place.items() if kind in _PLACES]
        for kind in filter(symbol.__contains__, ("type", "function")):
            name = symbol[kind].rpartition(":")[2]
            nodes = self._codebase.graph.named(name, kind)  # type: ignore[arg-type]
            files = {
                node.file
                for node in nodes
                for folder in folders
                if f"/{folder}/" in f"/{node.file.lower().replace('.', '/')}/"
            }
            if len(files) == 1:
                return {kind: f"{files.pop()}:{name}"}
        return {}

    def serves_with(self, library: str) -> bool:
        """Whether it is the framework of the endpoints, and not some other way to take requests."""
        frameworks = {(node.details or {}).get("framework", "") for node in self._codebase.graph.nodes("endpoint")}
        return any(library.lower()[:4] in framework.lower() for framework in frameworks)

    def is_build_file(self, written: str) -> bool:
        return written.lower() in self._build_files

    def is_main_part(self, written: str) -> bool:
        """Whether a module, or a folder at or just under the top of the code, bears the name."""
        is_folder = any(written in folder.split("/")[:3] for folder in self._folders)
        is_folder |= any(folder.startswith(f"{self._root}/{written}/") for folder in self._folders)
        return is_folder or any(self._completed(kind, written) for kind in ("service", "module"))

    def is_table(self, written: str) -> bool:
        return any(entry.kind == "table" and entry.name == written for entry in self._entries)

    def common_ending(self, *words: str) -> str | None:
        """`Validator` for "validators" and `ViewModel` for "view models", if the names of several types end so."""
        key = _key(words)
        names = [name for own, names in self._symbols.items() if own.endswith(key) for name in names]
        splits = (words_of(name) for name in names if name[0].isupper())
        tails = (parts[at:] for parts in splits for at in range(len(parts)))
        endings = Counter("".join(tail) for tail in tails if _key(tail) == key)
        return next((ending for ending, number in endings.most_common(1) if number > 1), None)

    def route_ending_with(self, written: str) -> str | None:
        """People leave out a prefix such as `/api/v1`. None if a path is written whole, or several would fit."""
        method, _, path = written.rpartition(" ")
        ending = _PARAMETER.sub("{}", f"/{path.strip('/')}")
        routes = {node.name.partition(" ")[::2] for node in self._codebase.graph.nodes("endpoint")}
        shapes = {own: _PARAMETER.sub("{}", own).rstrip("/") for verb, own in routes if method in ("", verb)}
        fitting = sorted((own for own, shape in shapes.items() if shape.endswith(ending)), key=len)
        is_clear = fitting and (not fitting[1:] or fitting[0].count("/") < fitting[1].count("/"))
        is_prefix = not method and any(f"{ending}/" in shape for shape in shapes.values())
        return f"{method} {fitting[0]}".strip() if is_clear and not is_prefix and shapes[fitting[0]] != ending else None

    def is_this_repository(self, written: str) -> bool:
        return names_folder(written, self._codebase.repository.name)

    def folder_of_side(self, side: str) -> str:
        """Of the `backend` or the `frontend`. Empty if its code is in no folder of its own."""
        paths = {basename(folder): folder for folder in self._service_folders}
        named = next((paths[name] for name in _FOLDERS_OF_SIDE[side] if name in paths), "")
        return _common_folder(self.files_of_side(side)) or named

    def files_of_side(self, side: str) -> list[str]:
        from archmate.analysis.locations import main_files
        from archmate.analysis.recovery.clues import frontend_beside_a_backend

        frontend = frontend_beside_a_backend(self._codebase)
        return [file.path for file in main_files(self._codebase) if (file.path in frontend) == (side == "frontend")]

    def folder_of_language(self, language: str) -> str:
        """Empty unless there is code in another language outside it."""
        from archmate.analysis.locations import main_files

        files = main_files(self._codebase)
        own = [file.path for file in files if file.language == language]
        return _common_folder(own) if len(own) < len(files) else ""

    @cached_property
    def has_services(self) -> bool:
        """Whether it builds several. If not, "service" means a class of the service layer."""
        return len(self._service_folders) > 1

    @cached_property
    def has_modules(self) -> bool:
        """False where most of its files are modules themselves, as in Python."""
        files = self._codebase.production
        modules = [file for file in files if splitext(file.path)[0].endswith(f"/{file.package.rpartition('.')[2]}")]
        return 2 * len(modules) <= len(files)

    @cached_property
    def has_apps(self) -> bool:
        """Whether its packages are called apps, as Django's are."""
        return "-django-" in self._libraries

    @cached_property
    def has_workspaces(self) -> bool:
        """Whether the modules of its build are called packages, as npm's are."""
        files = [basename(node.file) for node in self._codebase.graph.nodes("module")]
        return len(files) > _MAX_PLAIN_PROJECTS and set(files) == {"package.json"}

    def has_library(self, path: str) -> bool:
        return any(f"{use.name}/".startswith(f"{path}/") for use in self._codebase.external_imports)

    def _declared(self, key: str) -> Iterator[_Entry]:
        for name in self._symbols.get(key, ()):
            nodes = self._codebase.graph.named(name, "type", "function")
            kinds = {node.kind for node in nodes if node.role != "test" or name[0].isupper()}
            yield from (_Entry(kind, name, name) for kind in kinds)

    def _type_ending_with(self, key: str) -> str | None:
        """`ShopCartService` for "cart service", if no other ends so."""
        names = [
            name for own, names in self._symbols.items() if own.endswith(key) for name in names if name[0].isupper()
        ]
        names = [name for name in names if any(_key(words_of(name)[at:]) == key for at in range(len(words_of(name))))]
        return names[0] if len(names) == 1 and self._codebase.graph.named(names[0], "type") else None

    def _completed(self, kind: str, written: str) -> str | None:
        """`order` for `oms_order`. Of a table, only what many tables have in common may be left out."""
        spellings, wanted = self._spellings[kind], _parts(written)
        affixes = Counter(part for parts, _ in spellings for part in {parts[0], parts[-1]})
        by_spare = defaultdict(set)
        for parts, name in spellings:
            for start in range(len(parts)):
                if wanted and list(parts[start : start + len(wanted)]) == wanted:
                    spare = parts[:start] + parts[start + len(wanted) :]
                    if kind in ("service", "module", "topic") or all(
                        affixes[p] >= _MIN_SHARING_AN_AFFIX for p in spare
                    ):
                        by_spare[len(spare)].add(name)
        nearest = by_spare[min(by_spare, default=0)]
        if len(nearest) > 1:
            return written if kind == "service" else None  # the query answers for each
        return min(nearest, default=None)

    def _traits(self, readings: Readings) -> Readings:
        """`abstract` for a type that others implement, and `private` for code that belongs to one service."""
        graph, name = self._codebase.graph, (readings.get("type") or readings.get("function") or "").rpartition(":")[2]
        nodes = graph.named(name, "type", "function") if name else []
        holds = {
            "abstract": any("interface" in node.tags or "abstract" in node.tags for node in nodes),
            "private": any(node.file.startswith(f"{folder}/") for node in nodes for folder in self._service_folders),
        }
        return {trait: name for trait, is_true in holds.items() if is_true}

    @cached_property
    def _annotations(self) -> dict[str, str]:
        return {_key(words_of(tag)): tag for tag in self._codebase.packed.annotations()}

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._codebase)

    @cached_property
    def _service_folders(self) -> list[str]:
        details = (node.details or {} for node in self._codebase.graph.nodes("service"))
        return [own["path"] for own in details if own.get("path") and own.get("kind") in ("application", "gateway")]

    @cached_property
    def _entries(self) -> list[_Entry]:
        return [
            _Entry(node.kind, spelling, node.name)
            for node in self._codebase.graph.nodes(*_LISTED)
            for details in [node.details or {}]
            for spelling in (node.name, details.get("artifact"), details.get("product"), *details.get("aliases", ()))
            if spelling and words_of(spelling)
        ]

    @cached_property
    def _listed(self) -> dict[str, list[_Entry]]:
        found = defaultdict(list)
        for entry in self._entries:
            found[_key(words_of(entry.spelling))].append(entry)
        return found

    @cached_property
    def _spellings(self) -> dict[str, set[tuple[tuple[str, ...], str]]]:
        """Without host names: `api` is not short for api.example.com."""
        found = defaultdict(set)
        for entry in self._entries:
            if entry.kind != "service" or "." not in entry.spelling:
                found[entry.kind].add((tuple(_parts(entry.spelling)), entry.name))
        return found

    @cached_property
    def _symbols(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._codebase.graph.linking.code.names():
            found[name if name.startswith("__") else _singular(name.replace("_", "").lower())].append(name)
        return found

    @cached_property
    def _modules_by_project(self) -> dict[str, str]:
        """The id of each nested module, by a path such as Gradle's `player:core`."""
        folders = {dirname(node.file): node.id for node in self._codebase.graph.nodes("module")}
        return {folder.replace("/", ":"): id for folder, id in folders.items() if "/" in folder}

    @cached_property
    def _build_files(self) -> set[str]:
        files = {basename(node.file).lower() for node in self._codebase.graph.nodes("module")} - {""}
        return files | {"pom" for file in files if file == "pom.xml"}

    @cached_property
    def _folders(self) -> set[str]:
        return {f"/{dirname(file.path).lower().replace('.', '/')}/" for file in self._codebase.production}

    @cached_property
    def _root(self) -> str:
        """The folder that holds all the others, such as a Java program's base package."""
        return commonpath(list(self._folders)).rstrip("/") if self._folders else ""

    @cached_property
    def _stems(self) -> dict[str, str]:
        return {
            f"/{splitext(file.path)[0].lower().replace('.', '/')}/": file.path for file in self._codebase.production
        }

    @cached_property
    def _files_by_key(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self._codebase.production:
            found[_key(re.findall(r"[^\W_]+", splitext(basename(file.path))[0]))].append(file.path)
        return found

    @cached_property
    def _libraries(self) -> set[str]:
        """Those that are declared, and the packages that are imported from outside."""
        imported = {use.name for use in self._codebase.external_imports}
        names = {node.name for node in self._codebase.graph.nodes("library")}
        names |= {basename(name) if "/" in name else name.partition(".")[0] for name in imported}
        return {f"-{'-'.join(_parts(name))}-" for name in names}

    @cached_property
    def _library_names(self) -> set[str]:
        """Without a group or a host."""
        return {re.split("[/:]", node.name)[-1] for node in self._codebase.graph.nodes("library")}

    @cached_property
    def _path_words(self) -> dict[str, str]:
        """By key, the start that a word of the endpoints' paths has in the singular and the plural alike."""
        paths = (node.name.lower().partition(" ")[2] for node in self._codebase.graph.nodes("endpoint"))
        segments = {segment for path in paths for segment in path.split("/") if not segment.startswith("{")}
        words = {word for segment in segments for word in (segment, *words_of(segment))}
        return {_key(words_of(word)): _singular(word).removesuffix("y") for word in sorted(words) if word}


def names_folder(written: str, folder: str) -> bool:
    """Also where the folder's name starts with its owner's, as in `acme+shop`."""
    return bool(key := _key(words_of(written))) and key in (
        _key(words_of(folder)),
        _key(words_of(folder.split("+")[-1])),
    )


def _common_folder(paths: Sequence[str]) -> str:
    """Of nearly all of them."""
    tops = Counter(path.partition("/")[0] for path in paths)
    top, number = tops.most_common(1)[0] if paths else ("", 0)
    inside = [dirname(path) for path in paths if path.startswith(f"{top}/")]
    return commonpath(inside) if inside and number >= _NEARLY_ALL * len(paths) else ""


def _parts(name: str) -> list[str]:
    return [_singular(word.lower()) for word in words_of(name)]


def _key(words: Iterable[str]) -> str:
    return _singular("".join(words).lower())


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")
