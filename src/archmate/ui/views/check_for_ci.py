"""A check's report in the formats that CI systems read."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from archmate.analysis.finding import Finding
from archmate.analysis.report import Report
from archmate.files import RULES_FILE
from archmate.phrase import Lang, Phrase, translate
from archmate.repository.listing import prefix_of
from archmate.ui.views.coverage import other_languages_line
from archmate.ui.views.rule_descriptions import describe_rule
from archmate.version import __version__

MAX_SARIF_RESULTS = 25_000
"""GitHub rejects a file with more."""

_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_GITLAB_LEVELS = {"error": "major", "warning": "minor", "info": "info"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOTHING = Phrase("Nothing could be checked.", "没有可检查的内容。")
_CAPPED = Phrase(
    "{} of the least severe findings are left out, as a SARIF upload holds at most {}.",
    "已省略 {} 个最轻的问题，因为一次 SARIF 上传最多容纳 {} 个。",
)
_HELP = Phrase(
    "Each finding says how to fix it. To keep one, write `archmate: allow {}` and the reason in a comment on its "
    "line, or run `archmate baseline --accept`.",
    "每个问题都附有修复建议。如需保留，请在该行的注释中写上 `archmate: allow {}` 及原因，"
    "或运行 `archmate baseline --accept`。",
)


def sarif(report: Report, lang: Lang) -> str:
    findings = _from_git_top(report)[:MAX_SARIF_RESULTS]
    rules = list(dict.fromkeys([*report.checked, *(finding.rule for finding in findings)]))

    def descriptor(rule: str) -> dict[str, Any]:
        title, meaning = (translate(text, lang) for text in describe_rule(rule))
        return {
            "id": rule,
            "name": rule.title().replace("-", ""),
            "shortDescription": {"text": title},
            "fullDescription": {"text": meaning},
            "help": {"text": f"{meaning}\n{translate(_HELP.fill(rule), lang)}"},
            "properties": {"tags": ["architecture"]},
        }

    def result(finding: Finding, fingerprint: str) -> dict[str, Any]:
        place = {
            "artifactLocation": {"uri": quote(finding.file, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": max(finding.line, 1)},
        }
        return {
            "ruleId": finding.rule,
            "ruleIndex": rules.index(finding.rule),
            "level": _SARIF_LEVELS[finding.severity],
            # SARIF reads `[text](address)` as a link.
            "message": {"text": re.sub(r"([\[\]])(?=.*\]\()|\](?=\()", r"\\\g<0>", _description(finding, lang))},
            "locations": [{"physicalLocation": place}],
            # GitHub reads only the first key.
            "partialFingerprints": dict.fromkeys(("primaryLocationLineHash", "archmate/v1"), fingerprint),
        }

    driver = {"name": "Archmate", "version": __version__, "rules": list(map(descriptor, rules))}
    texts = [f"{rule}: {why}" for rule, why in _gaps(report, lang)]
    if left_out := len(report.findings) - len(findings):
        texts.append(translate(_CAPPED.fill(left_out, MAX_SARIF_RESULTS), lang))
    notes = [{"level": "warning", "message": {"text": text}} for text in texts]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": bool(report.checked), "toolExecutionNotifications": notes}],
        "results": list(map(result, findings, _fingerprints(findings))),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, ensure_ascii=False, indent=2)


def gitlab(report: Report, lang: Lang) -> str:
    """A Code Quality report. It has no place for notes, so each gap is an issue on the rules file."""
    rules_file = prefix_of(report.facts.codebase.repository.root) + RULES_FILE
    findings = _from_git_top(report)
    findings += [Finding(rule, "info", rules_file, 1, why, subject=why) for rule, why in _gaps(report, lang)]
    if not report.checked:
        findings.append(Finding("check", "error", rules_file, 1, _NOTHING))
    issues = [
        {
            "description": _description(finding, lang),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _GITLAB_LEVELS[finding.severity],
            "location": {"path": finding.file, "lines": {"begin": max(finding.line, 1)}},
        }
        for finding, fingerprint in zip(findings, _fingerprints(findings), strict=True)
    ]
    return json.dumps(issues, ensure_ascii=False, indent=2)


def junit(report: Report, lang: Lang) -> str:
    """A case for each finding, each rule that holds, and each gap. Only errors fail, as with the exit code."""
    suite = ElementTree.Element("testsuite", name="archmate")

    def case(rule: str, name: str, outcome: str = "", text: str = "") -> None:
        element = ElementTree.SubElement(suite, "testcase", classname=f"archmate.{rule}", name=name)
        if outcome:
            message = {} if outcome == "system-out" else {"message": text.partition("\n")[0]}
            ElementTree.SubElement(element, outcome, message).text = text

    for finding in report.findings:
        outcome = "failure" if finding.severity == "error" else "system-out"
        case(
            finding.rule,
            f"{finding.file}:{finding.line} {finding.subject}".strip(),
            outcome,
            _description(finding, lang),
        )
    for rule in sorted({*report.checked} - {finding.rule for finding in report.findings}):
        case(rule, rule)
    for rule, why in _gaps(report, lang):
        case(rule, why, "skipped", why)
    if not report.checked:
        case("check", "check", "error", translate(_NOTHING, lang))
    tags = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in tags.items()}
    suites = ElementTree.Element("testsuites", suite.attrib)
    suites.append(suite)
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", ElementTree.tostring(suites, "unicode"))


def github(report: Report, lang: Lang) -> str:
    def escaped(text: str, signs: str = "") -> str:
        return re.sub(rf"[%\x00-\x1f{signs}]", lambda found: f"%{ord(found[0]):02X}", text)

    lines = [
        f"::{_GITHUB_LEVELS[finding.severity]} file={escaped(finding.file, ':,')},"
        f"line={max(finding.line, 1)},title={finding.rule}"
        f"::{escaped(_description(finding, lang))}"
        for finding in _from_git_top(report)
    ]
    lines += [f"::notice title={rule}::{escaped(why)}" for rule, why in _gaps(report, lang)]
    return "\n".join(lines if report.checked else [*lines, f"::error::{translate(_NOTHING, lang)}"])


def _from_git_top(report: Report) -> list[Finding]:
    """A CI system knows files by their paths in the git repository, of which the project may be one folder."""
    prefix = prefix_of(report.facts.codebase.repository.root)
    return [finding._replace(file=prefix + finding.file) for finding in report.findings]


def _fingerprints(findings: list[Finding]) -> Iterator[str]:
    """Each is unique, and stays the same when lines move."""
    seen: Counter[str] = Counter()
    for finding in findings:
        identity = json.dumps([finding.rule, finding.file, finding.subject])
        seen[identity] += 1
        yield f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}:{seen[identity]}"


def _description(finding: Finding, lang: Lang) -> str:
    return "\n".join(translate(part, lang) for part in (finding.message, finding.fix, finding.because) if part)


def _gaps(report: Report, lang: Lang) -> list[tuple[str, str]]:
    coverage = report.coverage
    gaps = [(rule, Phrase("Not checked: {}", "未检查：{}").fill(reason)) for rule, reason in report.unchecked]
    unread = Phrase("Not read whole: {} ({})", "未能完整读取：{}（{}）")
    gaps += [("coverage", unread.fill(*problem)) for problem in coverage.skipped + coverage.partly_parsed]
    if coverage.other_languages:
        gaps.append(("coverage", other_languages_line(coverage.other_languages)))
    unresolved = Phrase("Route not resolved: {}:{} ({})", "路由未能解析：{}:{}（{}）")
    gaps += [("coverage", unresolved.fill(*route)) for route in coverage.unresolved_routes]
    return [(rule, translate(why, lang)) for rule, why in gaps]
