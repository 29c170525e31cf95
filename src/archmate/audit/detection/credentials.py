"""Keys, tokens and passwords that their own shape, or their place in a URL, gives away."""

from archmate.audit.detection.labels import mentions_a_label
from archmate.audit.detection.secret import Shape
from archmate.audit.detection.values import is_literal


def _is_random(text: str) -> bool:
    return any(map(str.isdigit, text)) or sum(map(str.isupper, text)) >= len(text) // 5 or len(set(text)) < 8


_START = r"(?:(?<![\w-])|(?<=\\[nrt]))"
_PRIVATE_KEY = r"""
    -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?= \s*+[A-Za-z0-9+/]{4} | [^(]{0,200}?[A-Za-z0-9+/]{20} )    # not just the header, named in code
    (?: (?:[^-]++|-(?!----))*+ -{5,8}END[ A-Z0-9]{0,45}-----
      | (?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{8,}+)++ )                # pasted without its end
"""
_PROVIDER_KEY = r"""
    (?:AKIA|ASIA|AKID|LTAI|AKLT)[A-Za-z0-9]{12,}+ | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
  | (?:gh[pousr]|github_pat|npm|hf|gsk|r8|whsec|shp(?:at|ss|ca|pa)|do[opr]_v1)_\w{20,}+
  | (?:lin_api|ntn|sbp|glsa|glc|dckr_pat|sq[apu])_\w{20,}+ | [srp]k_(?:live|test)_\w{10,}+
  | (?:sk|glpat|glrt|gldt|xox[a-z]|xapp|pypi|pplx|xai|tvly|nvapi|sq0[a-z]{3}|PMAK|NRAK)-[\w-]{16,}+
  | SG\.[\w-]{16,}+\.[\w-]{16,}+ | hv[sb]\.[\w-]{20,}+ | (?:SK|dapi|key-)[0-9a-f]{32} | [0-9a-f]{32}-us\d\d?
  | AGE-SECRET-KEY-\w{30,}+ | ATATT[\w=-]{30,}+ | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+
  | [0-9a-f]{32}\.[A-Za-z0-9]{16}(?!\w) | SEC[0-9a-f]{64} | pat\w{14}\.[0-9a-f]{64}
"""
_BARE_PRIVATE_KEY = r"(?<![\w+/])MII[A-Za-z0-9+/]{3}(?:IBADANBg|IBAAK)[A-Za-z0-9+/]{40,}+=*"
_TELEGRAM_TOKEN = r"(?<!\d)\d{8,10}:AA[\w-]{30,}+"
_JWT = rf"{_START}eyJ[\w-]{{8,}}+(?:\.{{1,2}}[\w-]++){{1,4}}"
_AUTHORIZATION = (
    r"\b(?:[Bb]earer|Basic|(?<=:\ )[Tt]oken|(?<=[Aa]uthorization:\ )[A-Za-z]{3,12})\ ([\w+/~-][\w.+/~-]{10,}+=*)"
)
_AUTHORIZATION_HEADER = (
    r"""(?i:authorization)["']?[:,]\ ?["']?(?:Bearer|Basic|Token)\ ([a-z][\w-]{5,200}+)(?=["'\r\n]|$)"""
)
_TOKEN_IN_PATH = r"""
    (?: hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook
      | alchemy\.com/v2 | infura\.io/v3 | quiknode\.pro ) / ([\w/-]{16,}+)
"""
_PASSWORD_IN_URL = r"""
    ://[^\s:/@'"]{0,200}: (?!\d{1,5}(?:[/?,]|\s|$))               # not a port
    ([^\s'"]{1,200}?) @
    (?= [\w-]++[.:][\w.:-]++(?![^\s/'"]{0,200}@) | [\w\[${](?![^\s'"]{0,200}@) )    # the @ that the host follows
"""
_TOKEN_AS_USER = r"https?://([\w-]{20,}+)@"
_UNNAMED_KEY = r"""
    (?: [?&](?:key|appid|ak)= | [?&-]Signature= | \(key= | [A-Z]_KEY\ ?[=:]\s{0,80}(?=["']) | [A-Z]_KEY\ ?[=:]
      | \b[Kk]ey(?:\ is:?|是|为|：) ) \ ?["'`]?
    ((?=[A-Za-z_+/%-]{0,40}\d) [\w+/%-]{20,}+=*) (?![.(])
"""
_SESSION_COOKIE = r"(?i:sess|sid|remember|login)[\w.-]{0,20}=([\w%.+/:-]{20,}+=*)"
_GO_DSN = r"""(?<!\w)\w++:([^\s'"]{1,100}?)@tcp\("""
_ORACLE_DSN = r"jdbc:oracle:\w++:\w++/([^\s@]{1,100})@"
_PGPASS_LINE = r"""(?m)
    ^[ \t]*+ (?:[a-z][\w.-]*+|\d+(?:\.\d+){3}|\*) : (?:\d{4,5}|\*) : (?:[a-z][\w-]*+|\*) : [a-z][\w-]*+ : (\S++)$
"""

CREDENTIALS = (
    Shape("private_key", ("PRIVATE KEY",), _PRIVATE_KEY),
    Shape("private_key", ("MII",), _BARE_PRIVATE_KEY),
    Shape("key", ("",), rf"{_START}(?:{_PROVIDER_KEY})", _is_random),
    Shape("key", (":AA",), _TELEGRAM_TOKEN),
    Shape("key", ("key", "Key", "_KEY", "Signature=", "appid=", "ak="), _UNNAMED_KEY),
    Shape("token", ("eyJ",), _JWT),
    Shape("token", ("earer ", "Basic ", "oken ", "uthorization: "), _AUTHORIZATION, _is_random),
    Shape(
        "token", ("uthorization",), _AUTHORIZATION_HEADER, lambda word: is_literal(word) and not mentions_a_label(word)
    ),
    Shape("token", ("ookie",), _SESSION_COOKIE),
    Shape("token", ("hook", "alchemy", "infura", "quiknode"), _TOKEN_IN_PATH),
    Shape("password", ("://",), _PASSWORD_IN_URL, is_literal),
    Shape("token", ("://",), _TOKEN_AS_USER),
    Shape("password", ("@tcp(",), _GO_DSN, is_literal),
    Shape("password", ("jdbc:oracle",), _ORACLE_DSN, is_literal),
    Shape("password", (":543", ":6432:", ":*:"), _PGPASS_LINE, is_literal),
)
