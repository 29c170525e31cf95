"""Recognising a renamed file where there is no history, by hashes of a few lines that only it had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from zlib import crc32

from archmate.repository.renames import best_pairs, line_forms

_MAX_LINES = 12
_MIN_LINES_WHATEVER_THE_SIZE = 6
_MIN_SIMILARITY_TO_KEEP = 0.75


class Fingerprint(NamedTuple):
    size: int
    """The number of distinct lines."""
    sample: list[list[str]]
    """For each sampled line, the hashes of its forms."""

    def __str__(self) -> str:
        return " ".join([str(self.size), *map("/".join, self.sample)])

    @staticmethod
    def parse(text: str) -> "Fingerprint":
        size, *sample = text.split()
        return Fingerprint(int(size), [forms.split("/") for forms in sample])

    def similarity(self, size: int, hashes: set[str]) -> float:
        """The share of the sample that a file has. Where that is only a few lines, the sizes must agree too."""
        shared = sum(not hashes.isdisjoint(forms) for forms in self.sample)
        share = shared / len(self.sample) if self.sample else 1
        if shared >= _MIN_LINES_WHATEVER_THE_SIZE or size == self.size:
            return share
        return min(share, min(size, self.size) / max(size, self.size))


def is_current(fingerprint: Fingerprint, path: str, text: str) -> bool:
    """Small edits leave a fingerprint as it is, so that branches do not conflict over it."""
    return fingerprint.similarity(*_summary(path, text)) >= _MIN_SIMILARITY_TO_KEEP


def take_fingerprints(wanted: Mapping[str, str], everything: Iterable[tuple[str, str]]) -> dict[str, Fingerprint]:
    """Of the wanted paths and texts. The sample is of a file's rarest lines, so no other file of today resembles it."""
    lines = {path: _hashed_lines(path, text) for path, text in wanted.items()}
    sought = {form for own in lines.values() for forms in own for form in forms}
    files = Counter(form for path, text in everything for form in _summary(path, text)[1] & sought)
    fingerprints = {}
    for path, own in lines.items():
        spread = [max(files[form] for form in forms) for forms in own]
        least = min(spread, default=0)
        rarest = sorted(forms for forms, count in zip(own, spread, strict=True) if count == least)
        fingerprints[path] = Fingerprint(len(own), rarest[:_MAX_LINES])
    return fingerprints


def match_fingerprints(gone: Mapping[str, Fingerprint], candidates: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The new path of each file that one of the candidate paths and texts resembles."""
    owners = defaultdict(set)
    for old, fingerprint in gone.items():
        for form in [form for forms in fingerprint.sample for form in forms] or [""]:
            owners[form].add(old)
    similarities = {}
    for new, text in candidates:
        size, hashes = _summary(new, text)
        for old in {old for form in owners.keys() & (hashes or {""}) for old in owners[form]}:
            similarities[old, new] = gone[old].similarity(size, hashes)
    return best_pairs(similarities)


def _summary(path: str, text: str) -> tuple[int, set[str]]:
    lines = _hashed_lines(path, text)
    return len(lines), {form for forms in lines for form in forms}


def _hashed_lines(path: str, text: str) -> list[list[str]]:
    return [
        [_hash(line)] if line == masked else [_hash(line), _hash(masked)]
        for line, masked in line_forms(path, text).items()
    ]


def _hash(line: str) -> str:
    return f"{crc32(line.encode(errors='replace')) >> 8:06x}"
