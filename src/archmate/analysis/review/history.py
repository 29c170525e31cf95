"""Risks that git's history shows: hotspots, and files of different modules that change together."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from archmate.analysis.review.churn import day_of, focused_commits, hottest_first
from archmate.analysis.review.risk import Candidate, Evidence, Risk, scaled
from archmate.analysis.review.sizes import first_step_in, is_a_list, longest_function_in
from archmate.analysis.review.survey import Survey
from archmate.phrase import Phrase, counted

_MAX_HOTSPOTS, _MIN_CHANGES, _MIN_LINES = 10, 5, 100
_TIMES_THE_MEDIAN, _FEW_FIXES = 2, 0.03
_FIXES_SHOWN, _MAX_SUBJECT = 2, 100
_MIN_TOGETHER, _MIN_SHARE_TOGETHER = 5, 0.6
_MAX_PAIRS, _MAX_FILES_TOGETHER = 10, 12

_HOTSPOT = Phrase("{} is a hotspot: changed in {} since {}, with {}", "{0} 是热点：自 {2} 以来被 {1}修改，其中有 {3}")
_HOTSPOT_FACTS = Phrase("{}, {}; the median among changed files is {}", "{}，{}；有改动的文件的中位数是 {}")
_HOTSPOT_WHY = Phrase(
    "Code that has changed most of late tends to need the next fixes, so work on its design pays back soonest.",
    "近期改动最多的代码往往也是下一批缺陷所在，改进它的设计回报最快。",
)
_HOTSPOT_STEP = Phrase("Cover what keeps changing with tests. {}", "先为反复改动的部分补上测试。{}")
_FIXED = Phrase("a fix on {}: {}", "{} 的修复：{}")
_TOGETHER = Phrase("{} ({}) and {} ({}) changed together in {}", "{0}（{1}）与 {2}（{3}）在 {4}中一同修改")
_SHARE = Phrase("{:,} of its {} also changed the other", "它的 {1}中有 {0:,} 次也修改了另一个文件")
_HIDDEN_WHY = Phrase(
    "Neither is seen to import or call the other, so nothing warns whoever changes one and forgets the other.",
    "未发现两者之间有导入或调用，只改其一而漏掉另一个时不会有任何提示。",
)
_HIDDEN_STEP = Phrase(
    "Find what both must know, such as a format or a copied rule, and define it once or test them against each other.",
    "找出两者都依赖的知识（如数据格式或重复的规则），只定义一次，或用测试保证两边一致。",
)
_LEAKY_WHY = Phrase(
    "The boundary between their modules does not contain a change, so one piece of work is done in both.",
    "两个模块之间的边界没能隔离变化，同一件事总要改两处。",
)
_LEAKY_STEP = Phrase(
    "Move the part that keeps changing to one side, so that the other needs only a stable interface.",
    "把经常变化的部分移到其中一侧，让另一侧只依赖稳定的接口。",
)


def hotspots(survey: Survey) -> Iterator[Candidate]:
    churn, files = survey.churn, survey.files
    counts = sorted(found.changes for found in churn.values())
    median = counts[len(counts) // 2] if counts else 0
    least = max(_MIN_CHANGES, _TIMES_THE_MEDIAN * median * (len(counts) > _MAX_HOTSPOTS))
    since = day_of(min((commit.time for commit in survey.log.commits), default=0))
    says_fix = sum(commit.is_fix for commit in survey.log.commits) >= _FEW_FIXES * len(survey.log.commits)
    for place, path in enumerate(hottest_first(churn, files)[:_MAX_HOTSPOTS]):
        changes, fixes, authors, *_ = churn[path]
        if changes < least:
            continue
        lines = files[path].lines
        facts = _HOTSPOT_FACTS.fill(
            counted(lines, "line", "行"), counted(authors, "author", "位作者"), _commits(median)
        )
        evidence = [Evidence(path, 1, facts), *longest_function_in(survey, path)]
        fixing = (commit for commit in focused_commits(survey.log, files) if commit.is_fix and path in commit.paths)
        for commit in sorted(fixing, key=lambda commit: -commit.time)[:_FIXES_SHOWN]:
            evidence.append(Evidence(path, 1, _FIXED.fill(day_of(commit.time), commit.subject[:_MAX_SUBJECT])))
        # Much change with few fixes is only where the work is, unless this team's commits never say "fix".
        trouble = 0.6 * changes + 3 * fixes if says_fix else changes
        weight = scaled(trouble, _MIN_CHANGES, 120, 0.24, 0.8) * scaled(lines, 40, 500, 0.4, 1) - place / 100
        step = first_step_in(survey, path)
        is_slight = lines < _MIN_LINES or not survey.has_logic(path) or is_a_list(survey, path)
        title = _HOTSPOT.fill(survey.label(path), _commits(changes), since, counted(fixes, "fix", "次修复", "fixes"))
        risk = Risk("hotspot", title, evidence, _HOTSPOT_WHY, _HOTSPOT_STEP.fill(step), [path])
        yield Candidate(risk, weight / (1 + is_slight), path)


def change_coupling(survey: Survey) -> Iterator[Candidate]:
    """A file is named in one pair at most, its strongest."""
    churn, module_of = survey.churn, survey.module_of
    busy = {path for path, found in churn.items() if found.changes >= _MIN_TOGETHER}
    together = Counter(
        pair
        for commit in focused_commits(survey.log, survey.files, _MAX_FILES_TOGETHER)
        for pair in combinations([path for path in commit.paths if path in busy], 2)
        if module_of[pair[0]] != module_of[pair[1]]
    )
    imports = {(edge.source, edge.target) for edge in survey.codebase.edges}

    def uses(user: str, used: str) -> bool:
        """Directly, or through one file between them, as a controller uses a repository."""
        return any(
            used in survey.calls.get(near, ())
            or not imports.isdisjoint([(near, used), (near, used.rpartition("/")[0])])
            for near in (user, *survey.calls.get(user, ()))
        )

    found = []
    for (first, second), count in together.items():
        fewer, more = sorted((churn[first].changes, churn[second].changes))
        if count >= _MIN_TOGETHER and 2 * count >= _MIN_SHARE_TOGETHER * (fewer + more):
            is_hidden = not (uses(first, second) or uses(second, first))
            weight = scaled(count, _MIN_TOGETHER, 40, 0.36, 0.7) * (1 if is_hidden else 0.6)
            weight *= 1 if survey.has_logic(first) and survey.has_logic(second) else 0.5
            found.append(Candidate(_coupled(survey, first, second, count, is_hidden), weight))
    named: set[str] = set()
    for candidate in sorted(found, key=lambda candidate: (-candidate.weight, candidate.risk.members)):
        if named.isdisjoint(candidate.risk.members) and len(named) < 2 * _MAX_PAIRS:
            named.update(candidate.risk.members)
            yield candidate


def _coupled(survey: Survey, first: str, second: str, count: int, is_hidden: bool) -> Risk:
    named = (part for path in (first, second) for part in (survey.label(path), survey.module_of[path]))
    evidence = [Evidence(path, 1, _SHARE.fill(count, _commits(survey.churn[path].changes))) for path in (first, second)]
    why, step = (_HIDDEN_WHY, _HIDDEN_STEP) if is_hidden else (_LEAKY_WHY, _LEAKY_STEP)
    return Risk("change-coupling", _TOGETHER.fill(*named, _commits(count)), evidence, why, step, [first, second])


def _commits(count: int) -> Phrase:
    return counted(count, "commit", "次提交")
