"""What kind of software a repository holds."""

import re

from archmate.analysis.overview.entry_points import (
    EntryPoint,
    starts_a_client,
    starts_a_frontend,
    starts_an_application,
)
from archmate.analysis.overview.frameworks import Framework
from archmate.phrase import Phrase

_CALLS_ITSELF_A_LIBRARY = (
    r"(?i)\b(is an?|is the|^an?) [^.]{0,80}\b(framework|library|orm|sdk|client|toolkit)\b|框架|类库|工具库"
)
LIBRARY = Phrase("library or framework", "库或框架")
TOOL = Phrase("command-line tool", "命令行工具")
_STORAGE = ("database", "database access", "object-relational mapping")
_FILES_PER_ENDPOINT = 15
"""A larger codebase with fewer endpoints only serves a status page or a demo."""


def kind_of(
    frameworks: list[Framework], entries: list[EntryPoint], purpose: str, *, layered: bool, endpoints: int, files: int
) -> Phrase:
    used = {framework.name for framework in frameworks if 20 * framework.files >= files}
    has_pages = bool(used & {"React", "Vue", "Angular", "Svelte", "Next.js", "Nuxt"})
    stores = any(framework.used_for in _STORAGE and (framework.files or endpoints) for framework in frameworks)
    serves_its_pages = stores and any(map(starts_a_frontend, entries[1:]))
    if endpoints and (layered or serves_its_pages or endpoints * _FILES_PER_ENDPOINT >= files):
        if has_pages:
            return Phrase("web service with a frontend", "带前端的 Web 服务")
        if any(map(starts_a_client, entries)):
            return Phrase("web service with client apps", "带客户端的 Web 服务")
        return Phrase("web service", "Web 服务")
    if not layered and re.search(_CALLS_ITSELF_A_LIBRARY, purpose):
        return LIBRARY
    if used & {"Android", "Jetpack Compose"} and (layered or entries):
        return Phrase("Android app", "Android 应用")
    if used & {"Next.js", "Nuxt", "Svelte"} and stores:
        return Phrase("full-stack web application", "全栈 Web 应用")
    is_a_page = any(map(starts_a_frontend, entries[:1])) or (used & {"Next.js", "Nuxt", "Angular"} and not entries)
    if has_pages and not layered and is_a_page:
        return Phrase("web frontend", "Web 前端")
    if layered or any(map(starts_an_application, entries)):
        return Phrase("application", "应用程序")
    if any(framework.used_for == "command line" and framework.files for framework in frameworks) and entries:
        return TOOL
    if any(entry.file.rpartition(".")[0].endswith(("main", "Main")) for entry in entries[:1]):
        return Phrase("program", "可执行程序")
    return LIBRARY
