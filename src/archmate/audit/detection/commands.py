"""Passwords that are given by position: to a command, to a well-known call or after a user's name."""

from archmate.audit.detection.secret import Shape
from archmate.audit.detection.values import is_literal, looks_made_up

_ARGUMENT = r"""(?: '([^\n']{1,200})' | "([^\n"]{1,200})" | ([^\s'"`$\-\u3000-\uffef][^\s'"`\u3000-\uffef]{2,200}) )"""


def _option(programs: tuple[str, ...], option: str) -> Shape:
    pattern = (
        rf"(?:{'|'.join(programs)})\w{{0,7}}".replace(" ", r"\ ")
        + rf"""[\ "](?:[^\n]|\\\n){{0,160}}?(?<=[\s"]){option}"""
    )
    return Shape("password", programs, pattern + _ARGUMENT, is_literal)


_CURL_USER = r"""curl\ (?:[^\n]|\\\n){0,200}?(?<=\s)(?:-u|--user)\ ['"]?[\w.@-]{1,80}:([^\s'"]{1,200})"""
_SQL_USER = r"""(?i:identified\s{1,80}+(?:with\ \w{1,40}\s{1,80}+)?by)\s{1,80}+['"]([^\n'"]{1,200})"""
_JDBC_CALL = r"""getConnection\( (?:\s{0,80}+[^\n,]{1,200},){2} \s{0,80}+"([^\n"]{1,200})"\s{0,80}+\)"""
_USER_AND_PASSWORD = r"""
    (?:[Aa]uth=?|Credentials?|[Aa]uthentication|[Bb]asic|login) \( \s{0,80}+[^\n,()]{1,80}, \s{0,80}+
    ["']([^\n"']{1,200})["'] ,?\s{0,80}+[).]
"""
_ORACLE_LOGIN = r"""(?:sqlplus|expdp|impdp|sqlldr)\ (?:-\w\ )?\w{1,40}/([^\s@]{1,100})"""
_CHPASSWD = r"""echo\ ["']?[\w.-]{1,40}:([^\s"']{1,200})["']?\ ?\|\ ?(?:sudo\ )?chpasswd"""
_AFTER_USER_OPTION = r"\ -[uU]\ \S{1,80}+\ -[pP]\ (?![\d:.]++(?:\s|$))"
_USER_SLASH_PASSWORD = r"""
    (?:[Cc]redentials|[Ll]ogin|[Aa]ccount|账号|帐号) (?:\ (?:is|are|with|as)|[:：是为]) \ ?[\w.@-]{2,40}+ \ ?/\ ?
    ([\w@#$%^&*!+~-]{6,60}+) (?!/|\.\w)
"""
_LISTED_OPTION = r"""-\ ["']?--[\w.-]{0,40}?(?:pass(?:word)?|token|secret|api-key)["']?\r?\n[\s\d:|+>#-]{0,80}?-\ """
_PIPED = r"""echo\ (?:-n\ )?["']?([^\s"']{1,200}+)["']?\ ?\|[^\n]{1,200}?--password-stdin"""
_NETRC = r"(?:machine\ \S{1,200}+|default)\s{1,80}+login\ \S{1,80}+\s{1,80}+password\ (\S{1,200})"
_NAMED_BEFORE_ITS_VALUE = r"""
    (?i:pass(?:word)?|secret|token|key)["']?\ (?:[^\n]|\\\n){0,160}?(?<=\s)--(?:value|body|secret-string)[=\ ]
"""
_KEY_CALL = r"""
    (?: signWith | setSigningKey | hmacShaKeyFor | SecretKeySpec | HMAC\d{3} | hmac\.new | cookieParser | SignedString
      | NewCookieStore | bcrypt\.(?:hash\w{0,4}|GenerateFromPassword) | [Ss]tore\.load )
    \( \s{0,80}+ (?:[\w.]{1,60}+,\s{0,80}+)? (?:[\w.\[\]]{1,60}+\(\s{0,80}+){0,3} b?["']([^\n"']{1,200})["']
"""
_SIGNING_CALL = r"""(?i:jwt)\.(?:sign|verify|encode|decode)\( \s{0,80}+ (?:\{[^{}]{0,400}+\}|[^\n,]{1,200}+), \s{0,80}+
    ["']([^\n"']{1,200})["']"""

COMMANDS = (
    _option(("mysql", "mariadb"), "-p"),  # after a space comes the database's name
    _option(("sshpass", "docker login", "mongo"), r"-p\ ?(?!\d{2,5}:\d)"),
    _option(("redis-cli",), r"-a\ "),
    _option(("sqlcmd", "bcp", "zip"), r"-P\ ?"),
    _option(("rabbitmqctl",), r"(?:add_user|change_password)\ \S{1,80}\ "),
    _option(("htpasswd",), r"-\w{0,3}b\w{0,3}\ \S{1,200}\ \S{1,80}\ "),
    _option(("ldap",), r"-w\ "),
    Shape("password", (" -u ", " -U "), _AFTER_USER_OPTION + _ARGUMENT, looks_made_up),
    Shape("password", ("/",), _USER_SLASH_PASSWORD, looks_made_up),
    Shape("password", ("curl ",), _CURL_USER, is_literal),
    Shape("password", ("IDENTIFIED", "dentified"), _SQL_USER, is_literal),
    Shape("password", ("getConnection(",), _JDBC_CALL, is_literal),
    Shape("password", ("sqlplus ", "pdp ", "sqlldr "), _ORACLE_LOGIN, is_literal),
    Shape("password", ("--",), _LISTED_OPTION + _ARGUMENT, is_literal),
    Shape("password", ("--password-stdin",), _PIPED, is_literal),
    Shape("password", ("login ",), _NETRC, is_literal),
    Shape("key", ("jwt.", "JWT."), _SIGNING_CALL, is_literal),
    Shape("key", ("ign", "Key", "HMAC", "hmac", "ookie", "bcrypt", "tore.load"), _KEY_CALL, is_literal),
    Shape("key", ("--value", "--body", "--secret-string"), _NAMED_BEFORE_ITS_VALUE + _ARGUMENT, is_literal),
    Shape("password", (" pass:",), r"-pass\w{0,3}\ pass:" + _ARGUMENT, is_literal),
    Shape("password", ("ConvertTo-SecureString",), r"ConvertTo-SecureString\ (?:-String\ )?" + _ARGUMENT, is_literal),
    Shape("key", ("create secret",), r"--from-literal[=\ ][\w.-]{1,80}+=" + _ARGUMENT, is_literal),
    Shape("password", ("chpasswd",), _CHPASSWD, is_literal),
    Shape("password", ("uth", "Credential", "asic(", "login("), _USER_AND_PASSWORD, is_literal),
)
