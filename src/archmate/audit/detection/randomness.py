"""Keys of no known provider and with no label, recognised by how random they look."""

import re
from collections.abc import Iterator

from archmate.audit.detection.secret import Secret

# Beside `/`, `+` or `=`, it is part of a path, a digest or encoded data.
_CANDIDATE = re.compile(
    r"(?<![\w+/$%\\.~-])(?=[\w.~-]{28})[\w~-]{1,160}+(?:\.[\w~-]{6,160}+){0,3}+(?![+/=%(\\]|\.\w|[\w~-])", re.ASCII
)
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_SYLLABLES_A_CHARACTER = 0.36  # random text has about 0.48, and names in code about 0.2
_NAMED_OTHERWISE = re.compile(r"(?i)(?:id|hash|digest|etag|nonce|checksum|integrity|sha\d*|cursor)\W{1,6}$")
_DIGEST_OR_ID = re.compile(r"sha\d+-|(?:call|toolu|msg|chatcmpl|req|file)[_-]")
_PROTOCOL_FIELD = re.compile(r"(?i)(?:id|hash|signature|^name|^model|^data|^user)$")
"""A provider needs these back as it wrote them."""
_ENCODED_LINE_ABOVE = re.compile(r"""(?:[A-Za-z0-9+/]{48}|-----)[\\n" +\r]{0,8}\n[\s|"]*$""")
_ENCODED_LINE_BELOW = re.compile(r"""[\\n" +\r]{0,8}\n[\s|"]{0,40}[A-Za-z0-9+/]{48}""")


def find_random(text: str, key: str) -> Iterator[Secret]:
    for found in _CANDIDATE.finditer(text):
        is_protocol_field = found[0] == text and _PROTOCOL_FIELD.search(key)
        if _is_random(found[0]) and not (is_protocol_field or _is_digest_or_id(found) or _is_wrapped_data(found)):
            yield Secret(*found.span(), "key")


def _is_digest_or_id(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 16) : found.start()]
    return bool(_DIGEST_OR_ID.match(found[0]) or _NAMED_OTHERWISE.search(before))


def _is_wrapped_data(found: re.Match[str]) -> bool:
    """One line among others of a certificate or the like."""
    before = found.string[max(0, found.start() - 100) : found.start()]
    return bool(_ENCODED_LINE_ABOVE.search(before) or _ENCODED_LINE_BELOW.match(found.string, found.end()))


def _is_random(word: str) -> bool:
    mixes_cases = min(sum(map(str.islower, word)), sum(map(str.isupper, word))) >= len(word) / 6
    return mixes_cases and len(_SYLLABLE.findall(word)) >= len(word) * _SYLLABLES_A_CHARACTER
