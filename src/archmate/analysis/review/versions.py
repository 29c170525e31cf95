"""Libraries that the build files ask for at different versions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.analysis.review.risk import Candidate, Evidence, Risk, first_of, scaled
from archmate.analysis.review.survey import Survey
from archmate.extractors.deployment.model import folders_around
from archmate.languages.registry import LANGUAGES
from archmate.manifests import Library, Manifest
from archmate.manifests.places import Places
from archmate.phrase import Phrase, counted, listed

_PINNED = re.compile(r"(==|\^|~=?|v)? ?(\d+)\.(\d+)[\w.+-]*")
"""An open range, such as `>=2`, clashes with nothing."""
_MAX_LIBRARIES = 5

_TITLE = Phrase("{} at clashing versions{}: {}", "{1}{0}的版本冲突：{2}")
_TOGETHER = Phrase(" in one program", "同一程序中 ")
_TOGETHER_WHY = Phrase(
    "These modules run together, so one of them gets a version that it was not written for, or both are shipped.",
    "这些模块一起运行，其中之一会拿到并非为它准备的版本，或者两个版本都被打包。",
)
_APART_WHY = Phrase(
    "Each upgrade and security patch has to be made once for every version, and the oldest is easily forgotten.",
    "每次升级和安全补丁都要针对各个版本分别处理，最旧的版本很容易被遗漏。",
)
_STEP = Phrase(
    "State the version of {} in one place, and bring {} up from {} first.",
    "在一处统一声明 {0} 的版本，先把 {1} 从 {2} 升上来。",
)


class _Ask(NamedTuple):
    release: tuple[int, int]
    library: Library
    manifest: Manifest


class _Clash(NamedTuple):
    is_major: bool
    asks: list[_Ask]
    """One for each version, the oldest first."""
    users: int


def version_clashes(survey: Survey) -> Iterator[Candidate]:
    """One risk for the modules that run together, and one for programs that have drifted apart."""
    manifests = _shipped(survey)
    own = {manifest.name for manifest in survey.codebase.manifests}
    by_library = defaultdict(list)
    for manifest in manifests:
        for library in (*manifest.libraries, *manifest.platforms):
            pinned = _PINNED.fullmatch(library.version)
            if pinned and not library.development and library.name.rpartition(":")[2] not in own:
                ask = _Ask((int(pinned[2]), int(pinned[3])), library, manifest)
                by_library[manifest.ecosystem, library.name].append(ask)
    programs = _programs(manifests)
    together, apart = [], []
    for _, asks in sorted(by_library.items()):
        if len({ask.release for ask in asks}) > 1:
            inside = (_clash([ask for ask in asks if ask.manifest.file in program]) for program in programs)
            if clash := max(filter(None, inside), key=lambda clash: clash.is_major, default=None):
                together.append(clash)
            elif clash := _clash(asks):
                apart.append(clash)
    places = Places(survey.codebase.repository, survey.codebase.manifests)
    for clashes, is_together in ((together, True), (apart, False)):
        if clashes:
            yield _candidate([clash for clash in clashes if clash.is_major] or clashes, places, is_together)


def _shipped(survey: Survey) -> list[Manifest]:
    """Those that are nearest to some of the team's code."""
    by_place = defaultdict(list)
    for manifest in survey.codebase.manifests:
        by_place[manifest.ecosystem, manifest.folder].append(manifest)
    places = {(LANGUAGES[file.language].ecosystem, file.path.rpartition("/")[0]) for file in survey.files.values()}
    nearest = {
        next(((ecosystem, at) for at in folders_around(f"{folder}/_") if (ecosystem, at) in by_place), None)
        for ecosystem, folder in places
    }
    return [manifest for place in sorted(filter(None, nearest)) for manifest in by_place[place]]


def _programs(manifests: list[Manifest]) -> list[set[str]]:
    """Each build file with those of the modules that it needs."""
    named = {(manifest.ecosystem, manifest.name): manifest for manifest in manifests if manifest.name}
    programs = []
    for manifest in manifests:
        program, pending = {manifest.file}, [manifest]
        while pending:
            for library in pending.pop().libraries:
                used = named.get((manifest.ecosystem, library.name.rpartition(":")[2]))
                if used and not library.development and used.file not in program:
                    program.add(used.file)
                    pending.append(used)
        programs += [program] if len(program) > 1 else []
    return programs


def _clash(asks: list[_Ask]) -> _Clash | None:
    by_release = {ask.release: ask for ask in reversed(asks)}
    is_major = len({major for major, _ in by_release}) > 1
    is_flexible = any(ask.library.version.startswith("^") for ask in asks)
    if len(by_release) < 2 or len({ask.manifest.folder for ask in asks}) < 2 or (is_flexible and not is_major):
        return None
    return _Clash(is_major, [by_release[release] for release in sorted(by_release)], len(asks))


def _candidate(clashes: list[_Clash], places: Places, is_together: bool) -> Candidate:
    clashes = sorted(clashes, key=lambda clash: -clash.users)
    evidence = [
        Evidence(*places.version(ask.manifest.file, ask.library), f"{ask.library.name} {ask.library.version}")
        for clash in clashes[:_MAX_LIBRARIES]
        for ask in (clash.asks[0], clash.asks[-1])
    ]
    names = [
        Phrase("{} ({})", "{}（{}）").fill(
            asks[0].library.name.rpartition(":")[2], listed(ask.library.version for ask in (asks[0], asks[-1]))
        )
        for _, asks, _ in clashes
    ]
    number = counted(len(clashes), "library is", "个库", "libraries are")
    title = _TITLE.fill(number, _TOGETHER if is_together else "", first_of(names, 2))
    _, library, manifest = clashes[0].asks[0]
    step = _STEP.fill(library.name, manifest.file, library.version)
    spread = 2.6 if is_together else scaled(clashes[0].users, 2, 6, 1, 1.7)
    weight = scaled(len(clashes), 1, 10, 0.2, 0.32) * spread * (1 if clashes[0].is_major else 0.6)
    members = [clash.asks[0].library.name for clash in clashes]
    why = _TOGETHER_WHY if is_together else _APART_WHY
    return Candidate(Risk("version-clash", title, evidence, why, step, members), weight)
