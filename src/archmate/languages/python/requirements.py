"""What the repository's projects require, as far as that tells a library from a module of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import normpath

from archmate.languages.python.roots import setting_at, settings_in
from archmate.repository.repository import Repository, UnreadableError

_MANIFEST = (
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|Pipfile|(?:uv|poetry|pdm)\.lock|environment[^/]*\.ya?ml"
    r"|(?:[^/]*(?:requirements|constraints)[^/]*|requirements/[^/]+)\.(?:txt|in))$"
)
_ENDINGS = (".toml", "setup.py", ".cfg", "tox.ini", "Pipfile", ".lock", ".yml", ".yaml", ".txt", ".in")
_NAME = r"[A-Za-z0-9][\w.-]*+"
_LOCKED = rf'\nname = "({_NAME})'
_IN_A_SCRIPT = r"""(?:requires?|REQUIRE\w*)\s*=\s*([\[{(](?:[^\[\]]|\[[^\[\]]*\])*+)"""
_IN_AN_INI_FILE = r"(?m)^(?:(?:\w*requires?|deps)\s*=(.*(?:\n[ \t].*)*)|\[options\.extras_require\]((?:\n(?!\[).*)*))"
_LISTED = rf"(?m)(?:^[ \t]*(?:- )?|#egg=|^\w+ = )({_NAME})"
_RELATIVE_PATH = r"""(?m)(?:^|[\s"'/:])(\.\.?/[\w./-]+)|\bpath\s*=\s*["']([\w./-]+)"""
_AFFIX = r"^(?:python|py|django|types)|(?:python|py|binary)$"


class Requirements:
    """Folders are written with their last slash, and the repository's root is the empty string."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._used: dict[str, list[str]] = {}

    @property
    def are_stated(self) -> bool:
        return bool(self._manifests)

    def declares(self, module: str, *, exactly: bool) -> bool:
        """A distribution need not bear its module's name, but that is nearly always in it, as `sklearn` is."""
        name = _letters(module)
        if name in self._names:
            return True
        if exactly or not name:
            return False
        abbreviated = re.compile("".join(f"[^{letter}]*+{letter}" for letter in name))
        return any(
            name in known or (known[:1] == name[0] and abbreviated.match(known)) or (len(known) > 3 and known in name)
            for known in self._names
        )

    def projects_used_in(self, folder: str) -> list[str]:
        """The repository's projects that the nearest one around a folder requires, by path or by name."""
        project = max((place for place in self._manifests if folder.startswith(place)), key=len, default="")
        if project not in self._used:
            texts = [self._text(path) for path in self._manifests.get(project, ())]
            places = [plain or keyed for text in texts for plain, keyed in re.findall(_RELATIVE_PATH, text)]
            names = {name for path in self._manifests.get(project, ()) for name in self._required_by(path)}
            by_name = [place for name, place in self._projects if name in names]
            self._used[project] = [f"{normpath(project + place)}/" for place in places] + by_name
        return self._used[project]

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        """By the folder of their project."""
        manifests = defaultdict(list)
        for path in self._repository.paths:
            if path.endswith(_ENDINGS) and re.search(_MANIFEST, path):
                manifests[path[: path.rfind("/") + 1].removesuffix("requirements/")].append(path)
        return dict(manifests)

    @cached_property
    def _names(self) -> set[str]:
        names = {name for paths in self._manifests.values() for path in paths for name in self._required_by(path)}
        names -= {name for name, _ in self._projects}
        return names | {re.sub(_AFFIX, "", name) for name in names} | {"setuptools", "pkgresources", "typeshed"}

    @cached_property
    def _projects(self) -> list[tuple[str, str]]:
        """Each project's name and folder."""
        projects = []
        for path in self._repository.named("pyproject.toml", "setup.py", "setup.cfg"):
            if path.endswith(".toml"):
                settings = settings_in(self._text(path))
                name = setting_at(settings, "project.name") or setting_at(settings, "tool.poetry.name")
            else:
                name = (found := re.search(rf"""\bname\s*=\s*["']?({_NAME})""", self._text(path))) and found[1]
            if isinstance(name, str):
                projects.append((_letters(name), path[: path.rfind("/") + 1]))
        return projects

    def _required_by(self, path: str) -> list[str]:
        text = self._text(path)
        if path.endswith(".toml"):
            names = list(_in_table(settings_in(text), False))
        elif path.endswith(".py"):
            names = re.findall(rf"""["']({_NAME})""", " ".join(re.findall(_IN_A_SCRIPT, text)))
        elif path.endswith((".cfg", ".ini")):
            names = re.findall(_LISTED, "\n".join(map("".join, re.findall(_IN_AN_INI_FILE, text))))
        else:
            names = re.findall(_LOCKED if path.endswith(".lock") else _LISTED, text)
        return list(map(_letters, names))

    def _text(self, path: str) -> str:
        """A lock file may well be too large to read, which is no gap."""
        try:
            return self._repository.read_strictly(path)
        except (UnreadableError, FileNotFoundError):
            return ""


def _in_table(value: object, lists_requirements: bool) -> Iterator[str]:
    """Every backend and tool keeps requirements under a key that says so, as strings or as keys."""
    if isinstance(value, str) and lists_requirements:
        yield from re.findall(f"^{_NAME}", value)
    elif isinstance(value, list):
        yield from (name for item in value for name in _in_table(item, lists_requirements))
    elif isinstance(value, dict):
        for key, item in value.items():
            if lists_requirements and not isinstance(item, list):
                yield key
            else:
                yield from _in_table(item, lists_requirements or "dependenc" in key or "require" in key)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())
