"""Where the program starts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.analysis.recovery.clues import clients_beside_a_backend
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase

_APPLICATION = Phrase("starts the application", "启动应用")
_PAGE = Phrase("starts the frontend", "启动前端")
_CLIENT = Phrase("starts a client app", "启动客户端")
_KTOR = Phrase("lists the modules that Ktor starts", "列出 Ktor 启动的模块")
_MAIN = Phrase("main function", "main 函数")
_SCRIPT = Phrase("runs as a script", "可作为脚本运行")
_DECLARED = Phrase("declares {}", "声明了 {}")
_SIGNS = {
    "jvm": [
        (_APPLICATION, r"@(SpringBootApplication|HiltAndroidApp)\b"),
        (_APPLICATION, r"(public |open )?class \w+ ?(:|extends) ?Application\b"),
        (_MAIN, r"(public static void|(suspend )?fun) main ?\("),
    ],
    "go": [(_MAIN, r"func main\(\)")],
    "python": [
        (_APPLICATION, r"\w+ = (\w+\.)?(FastAPI|Flask|Sanic|Litestar|get_[aw]sgi_application)\("),
        (_SCRIPT, r"if __name__ == .__main__.:"),
    ],
    "typescript": [
        (
            _APPLICATION,
            r"((const|let) |this\.)?(\w+ = )?(await )?"
            r"(NestFactory\.create\w*[(<]|(this\.)?(app|server|express|fastify|httpServer)\.listen\()"
            r"|\.listen\((?i:port|\d)",
        ),
        (_PAGE, r"(const \w+ = )?(ReactDOM\.(render|createRoot)|createRoot|createApp|bootstrapApplication)\("),
        (_PAGE, r"((const|let|var) \w+ = )?new Vue\(\{"),
    ],
}
_CLUES = {"jvm": ("main", "Application", "HiltAndroidApp"), "go": ("func main",)}
"""A file with none of these words has none of the signs, which are far slower to look for."""
_TRIED_OUT = re.compile(r"(Utils?|Helper|Controller|ServiceImpl)\.\w+$")
"""A main function in such a class is its author's way to try it out."""
_ORDER = (_APPLICATION, _MAIN, _KTOR, _PAGE, _CLIENT, _SCRIPT)
"""A backend starts a system, though its frontend may be the larger part."""


class EntryPoint(NamedTuple):
    file: str
    line: int
    what: Phrase


def entry_points_of(codebase: Codebase, files: list[SourceFile]) -> list[EntryPoint]:
    """The most likely first: applications, what a build file declares, then main functions and scripts."""
    signs = {
        family: [(what, re.compile(rf"\n[ \t]*(?:{pattern})")) for what, pattern in patterns]
        for family, patterns in _SIGNS.items()
    }
    found = []
    for file in filter(_may_start, files):
        text = "\n" + (codebase.repository.read(file.path) or "")
        family = LANGUAGES[file.language].family
        if not any(clue in text for clue in _CLUES.get(family, [""])):
            continue
        for what, sign in signs[family]:
            if match := next((match for match in sign.finditer(text) if not _is_quoted(text, match.start())), None):
                found.append(EntryPoint(file.path, text.count("\n", 0, match.end()), what))
                break
        else:
            if file.path.endswith("__main__.py"):
                found.append(EntryPoint(file.path, 1, _MAIN))
    clients = clients_beside_a_backend(codebase)
    found = [entry._replace(what=_CLIENT) if entry.file in clients else entry for entry in found]
    found += _ktor_settings(codebase, files)
    found.sort(key=lambda entry: (_ORDER.index(entry.what), entry.file.count("/")))
    declared = [
        EntryPoint(manifest.file, 0, _DECLARED.fill(", ".join(manifest.entry_points)))
        for manifest in codebase.manifests
        if manifest.entry_points and not manifest.folder and manifest.ecosystem in ("npm", "pypi")
    ]
    first = sum(entry.what != _SCRIPT for entry in found)
    return found[:first] + declared + found[first:]


def starts_an_application(entry: EntryPoint) -> bool:
    return entry.what == _APPLICATION


def starts_a_frontend(entry: EntryPoint) -> bool:
    return entry.what == _PAGE


def starts_a_client(entry: EntryPoint) -> bool:
    return entry.what == _CLIENT


def _ktor_settings(codebase: Codebase, files: list[SourceFile]) -> Iterator[EntryPoint]:
    """A Ktor server needs no main function of its own."""
    roots = {file.path.partition("src/main/")[0] for file in files if file.language == "kotlin"}
    for path in sorted(f"{root}src/main/resources/application.{kind}" for root in roots for kind in ("conf", "yaml")):
        text = (path in codebase.repository and codebase.repository.read(path)) or ""
        if match := re.search(r"(?ms)^ktor\b.*?\bmodules ?[:=]", text):
            yield EntryPoint(path, text.count("\n", 0, match.end()) + 1, _KTOR)


def _is_quoted(text: str, at: int) -> bool:
    """In a docstring or a text block, as an example is."""
    return text.count('"""', 0, at) % 2 == 1


def _may_start(file: SourceFile) -> bool:
    """Other scripts that seem to start a server mostly hold it in a template string."""
    if LANGUAGES[file.language].family == "jvm":
        return not _TRIED_OUT.search(file.path)
    if LANGUAGES[file.language].family != "typescript":
        return True
    return bool(re.search(r"(?i)main|index|app|server|bootstrap|start|www", file.path.rpartition("/")[2]))
