"""The presets' rules of style that most of a repository breaks. It has a convention of its own there."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from archmate.analysis.baseline import Entry
from archmate.analysis.rules.facts import Facts
from archmate.phrase import Phrase

OWN_CONVENTION = Phrase(
    "Left out, since this code has a convention of its own: {}.", "代码自有约定，因此不作检查：{}。"
)
_OF_STYLE = ("uri-verb", "uri-plural", "uri-case", "uri-extension", "entity-in-api")
_MIN_FINDINGS, _MIN_FILES, _MIN_SHARE_OF_ENDPOINTS = 5, 5, 0.15
_ENDPOINTS = Phrase("{:,} of the {:,} endpoints break it", "{1:,} 个接口中有 {0:,} 个不符合")
_FILES = Phrase("{:,} of the {:,} files with endpoints break it", "{1:,} 个含接口的文件中有 {0:,} 个不符合")


class LeftOut(NamedTuple):
    rule: str
    reason: Phrase


def mostly_broken(entries: Iterable[Entry], facts: Facts) -> list[LeftOut]:
    """By most of the endpoints, or by some in most of the files that have endpoints."""
    broken = defaultdict(set)
    for rule, file, subject in entries:
        if rule in _OF_STYLE:
            broken[rule].add((file, *subject.split(" ")[:2]))
    if not broken:
        return []
    sizes, left_out = Counter(endpoint.file for endpoint in facts.find_endpoints()), []
    for rule, endpoints in sorted(broken.items()):
        files, share = len({endpoint[0] for endpoint in endpoints}), len(endpoints) / sizes.total()
        if len(endpoints) >= _MIN_FINDINGS and share > 1 / 2:
            left_out.append(LeftOut(rule, _ENDPOINTS.fill(len(endpoints), sizes.total())))
        elif files >= _MIN_FILES and 2 * files > len(sizes) and share >= _MIN_SHARE_OF_ENDPOINTS:
            left_out.append(LeftOut(rule, _FILES.fill(files, len(sizes))))
    return left_out
