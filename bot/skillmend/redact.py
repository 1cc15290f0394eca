"""Takes secrets and personal details out of text.

Fixes are copied from run text, so ordinary commands, placeholders and hashes must survive. Every
pattern starts at a literal or a word's first character and never backtracks, which keeps it linear.
"""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

MARK = "[redacted]"

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.;-](?:pass|pwd|pat|dsn)|secret(?:[_-]?key(?:_base)?)?|token|credentials?|_auth"
    r"|(?:api|access|private|account|auth|app|client|signing|encryption|license|master|model|subscription)[_-]?key"
    r"|(?-i:[A-Z]_KEY)|client-key-data|[?&](?:key|sig|(?:x-amz-|x-goog-)?signature)|密码|密钥)"
)
_VALUE = (
    r"""(?:(?P<quote>\\?["'])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4096}+)|(?P<bare>[^\s"'`\\]++))"""
)
_PLACEHOLDER = (
    r"\$[{(]|\$(?:env:)?(?:(?-i:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*)|\d)(?![\w!@#%^*$])|[<{\[(=>|]|%\w+%$|%[s(]"
    r"|.{0,12}(?:\.\.\.|…|[*x•]{3})$|\.\.\.|\W*$|your[_ -][a-z_ -]+$|(?:true|false|null|none|nil|yes|no)$"
    r"|(?-i:(?:API_)?(?:TOKEN|KEY|SECRET|PASSWORD)$|REDACTED$|(?:~|\.{0,2})(?:/[a-z0-9_.\[\]-]+)+/?$)"
)
# An unquoted value that is an expression, a type or a flag.
_CODE = (
    r"[A-Za-z_][A-Za-z_.]*[(\[]|(?:self|this|os|process|args|config|settings|env|secrets|var)\.[\w.]+\W*$"
    r"|[a-z_.]*(?:token|key|secret|password)[,)]|--?[a-z-]+$"
    r"|(?:str|string|int|bool|bytes|any|undefined|write|required|optional|missing|invalid|expired)\W*$"
)
# How each provider's tokens start, and what follows.
_TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_": r"(?:\w{20}|\d++_[\w.-]{12})[\w.-]*(?<!\.)",
    "github_pat_ glpat- glrt- gldt- sk_live_ sk_test_ rk_live_ whsec_ dckr_pat_ GOCSPX- ya29.": r"[\w-]{16,}",
    "sk-": r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16}|[A-Za-z0-9]{20})[\w-]*",
    "xox xapp-": r"\w-[\w-]{10,}",
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "AIza pypi-Ag ATATT hvs. AGE-SECRET-KEY-": r"[\w=-]{24,}",
    "hf_ npm_ gsk_ r8_ lin_api_ ntn_ sbp_ shpat_ dop_v1_ xai- pplx-": r"[A-Za-z0-9]{30,}",
    "dapi": r"[a-f0-9]{32}",
    "SG.": r"[\w-]{16,}+\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}
_TOKEN_EDGE = r"(?:(?<![\w-])|(?<=\\[nt])|(?<=%3D)|(?<=[_-])(?=gh))"
_SHARED_HOMES = {
    "runner",
    "runneradmin",
    "linuxbrew",
    "user",
    "username",
    "you",
    "shared",
    "public",
    "default",
}
_NOT_MAIL_DOMAINS = {
    "png",
    "jpg",
    "jpeg",
    "svg",
    "webp",
    "gif",
    "js",
    "json",
    "tgz",
    "patch",
    "service",
    "md",
}


def _is_placeholder(value: str) -> bool:
    return bool(re.match(_PLACEHOLDER, value, re.IGNORECASE))


def _hide(match: re.Match[str], group: str = "secret", length: int | None = None) -> str:
    """The match, with the group (or its first `length` characters) replaced."""
    start = match.start(group) - match.start()
    return match[0][:start] + MARK + match[0][start + (length or len(match[group])) :]


def _line_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]


def _credential(match: re.Match[str]) -> str:
    return match[0] if _is_placeholder(match["secret"]) else _hide(match)


def _value(match: re.Match[str]) -> str:
    if match["quoted"]:
        return match[0] if _is_placeholder(match["quoted"]) else _hide(match, "quoted")
    value = re.split(r"[&;,(](?=[\w-]{1,40}=)", match["bare"], maxsplit=1)[0]
    rest = match["bare"][len(value) :]
    value = value.rstrip(",;.)}&")
    if (
        _is_placeholder(value)
        or re.match(_CODE, match["bare"], re.IGNORECASE)
        or _reads_as_prose(match, value)
    ):
        kept = match[0]
    else:
        kept = _hide(match, "bare", len(value))
    # The parameters after this one in a query or connection string were consumed with it.
    return kept.removesuffix(rest) + "".join(map(_parameter, re.split(r"(?=[&;,(])", rest)))


def _parameter(text: str) -> str:
    name, _, value = text.partition("=")
    secret = re.search(_SECRET_NAME + "$", name[-40:], re.IGNORECASE) and not _is_placeholder(value)
    return f"{name}={MARK}" if secret else text


def _reads_as_prose(match: re.Match[str], value: str) -> bool:
    """As in "Invalid token: please log in", or "the --token flag"."""
    if match["joint"] == "=" or not value.isalpha() or not value[1:].islower():
        return False
    follows = match.string[match.end() : match.end() + 2]
    return (len(value) < 5 and "=" not in match["joint"]) or (follows[:1] == " " and follows[1:].isalpha())


def _home(match: re.Match[str]) -> str:
    word = re.split(r"""[\s"'`=(,]|\\[nt]""", _line_before(match))[-1]
    # A web address, or a folder called home inside a project.
    elsewhere = (
        re.fullmatch(r"https?://[^@]*|(?![ab]$)(?:\./)?\w[\w./-]*", word, re.ASCII) and match[0][0] == "/"
    )
    return match[0] if elsewhere or match["secret"].lower() in _SHARED_HOMES else _hide(match)


def _address(match: re.Match[str]) -> str:
    login = re.search(
        r"(?:\b(?:ssh|scp|sftp|rsync) (?:[^\s\"';|&]+ ){0,8}|://(?:\S*:)?)$", _line_before(match)
    )
    ordinary = login or match["user"] == "git" or match["top"].lower() in _NOT_MAIL_DOMAINS
    return match[0] if ordinary else _hide(match)


class _Rule(NamedTuple):
    hints: tuple[str, ...]
    """Lower-case words, one of which any match holds: most text then needs no pattern at all."""
    pattern: str
    replace: Callable[[re.Match[str]], str] = _credential
    sign: str = ""
    """For a slow pattern, a quick one that picks out the lines, in lower case, on which it could match."""

    def apply(self, text: str) -> str:
        replaced = partial(re.compile(self.pattern).sub, self.replace)
        if not self.sign:
            return replaced(text)
        shows = re.compile(self.sign).search
        return "\n".join([replaced(line) if shows(line.lower()) else line for line in text.split("\n")])


_NAME_ENDINGS = (
    *("pass", "password", "passwd", "passphrase", "pwd", "pat", "dsn", "secret", "token", "credential"),
    *("credentials", "auth", "key", "key_base", "key-data", "sig", "signature", "密码", "密钥"),
)
_RULES = (
    _Rule(
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:.*?-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|.*))",
        _hide,
    ),
    *(
        _Rule((start.lower(),), rf"(?a){_TOKEN_EDGE}(?P<secret>{re.escape(start)}{rest})", _hide)
        for starts, rest in _TOKENS.items()
        for start in starts.split()
    ),
    _Rule(
        ("hooks",),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})",
    ),
    _Rule(("://",), r"""://[^\s/:@"']{0,256}+:(?!\d+[/?])(?P<secret>[^\s"']{1,256}?)@(?=[\w.\[-]++(?!@))"""),
    _Rule(("://",), r"://(?P<secret>[A-Za-z0-9_-]{20,}+)@"),
    _Rule(
        ("authorization",),
        r"""(?i)authorization\\?["']?[ \t]?[:=][ \t]{0,8}\\?["']?"""
        r"""(?:(?:bearer|basic|token|digest|bot|apikey) )?+"""
        r"""(?!(?-i:[a-z]+) [a-z])(?P<secret>[^\s"'`\\]{6,}+)""",
    ),
    _Rule(("bearer ",), r"(?i)\bbearer (?=[\w.~+/-]{0,64}\d)(?P<secret>[\w.~+/=-]{12,}+)"),
    _Rule(("cookie",), r"""(?i)cookie\\?["']?: ?\\?["']?(?P<secret>[\w.-]{1,64}+=(?![$<{])[^\n"'`\\]++)"""),
    _Rule(
        _NAME_ENDINGS,
        rf"""(?i){_SECRET_NAME}(?:\\?["']\]?)?(?P<joint>[ \t]{{0,8}}(?::=|=>|[:=：])[ \t]{{0,8}}){_VALUE}""",
        _value,
        rf"(?:{'|'.join(_NAME_ENDINGS)})\W{{0,11}}[:=：]",
    ),
    _Rule(
        ("--",),
        rf"--(?:[a-z]{{1,20}}-){{0,3}}(?:password|passphrase|token|secret|api-?key)(?P<joint> )(?!-){_VALUE}",
        _value,
    ),
    _Rule(
        ("curl",),
        r"""(?<!\S)(?:-u|--user)[ =]?["']?(?!\d+:\d+\s)[^\s:"']{1,128}+:(?!//)(?P<secret>[^\s"']++)""",
    ),
    _Rule(
        ("sshpass", "login"),
        rf"(?:sshpass|\blogin(?: [^\s|;&]{{1,100}}+){{0,6}}?) -p(?P<joint> ){_VALUE}",
        _value,
    ),
    _Rule(("mysql",), rf"\bmysql\w{{0,8}}(?: [^\s|;&]{{1,100}}+){{0,8}}? -p(?P<joint>){_VALUE}", _value),
    _Rule(("password",), r"(?i)(?:<password>|\blogin\s{1,8}\S{1,100}+\s{1,8}password )(?P<secret>[^\s<]++)"),
    _Rule(("password is",), r"(?i)password is:? [\"'`]?(?=\S{0,64}\d)(?P<secret>[^\s\"'`]{6,}+)"),
    _Rule(("aws_",), r"configure set aws_(?:secret_access_key|session_token) (?P<secret>\S++)"),
    _Rule(
        ("home", "users"),
        r"(?:(?:\\?/)(?:home|Users)\\?/|:(?:\\{1,4}|/)[Uu]sers(?:\\{1,4}|/)|\\home\\{1,2})"
        r"(?P<secret>\w[\w.@-]*+(?:(?: [A-Z]\w*+){1,2}(?=[\\/]))?)",
        _home,
    ),
    # Claude Code names a project's folder after its path, with dashes for slashes.
    _Rule(("-home-", "-users-"), r"(?:[/\\]|\bC-)-(?:home|Users)-(?P<secret>\w++)", _hide),
    _Rule(
        ("@", "%40"),
        r"(?a)(?<![\w.+-])(?P<secret>(?P<user>[\w.+-]++)(?:@|%40)(?:[A-Za-z0-9-]++\.){1,8}(?P<top>[A-Za-z]{2,}+))(?![\d_])",
        _address,
    ),
)
_HINTED = [(hint, rule) for rule in _RULES for hint in rule.hints]


class Redactor:
    """`redact` for many texts: it reads the environment and compiles the user's patterns once."""

    def __init__(self, extra: Sequence[str] = ()) -> None:
        name = re.compile(_SECRET_NAME + "$", re.IGNORECASE)
        values = {value.strip() for key, value in os.environ.items() if name.search(key)}
        # A short value, such as "test", would take ordinary words with it.
        secrets = [value for value in values if len(value) >= 8 and not _is_placeholder(value)]
        self._values = sorted(secrets, key=lambda value: (-len(value), value))
        self._patterns = [re.compile(pattern) for pattern in extra]

    def __call__(self, text: str) -> str:
        # One redaction can uncover another, by ending a word. Real text settles after one pass.
        for _ in range(4):
            before, text = text, self._once(text)
            if text == before:
                break
        return text

    def _once(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MARK)
        lowered = text.lower()
        for rule in dict.fromkeys([rule for hint, rule in _HINTED if hint in lowered]):
            text = rule.apply(text)
        for pattern in self._patterns:
            text = MARK.join(pattern.sub(lambda match: match[0] and MARK, part) for part in text.split(MARK))
        return text


def redact(text: str, extra: Sequence[str] = ()) -> str:
    """Replace each secret, home folder name, e-mail address and match of `extra` with the mark."""
    return Redactor(extra)(text)


def is_redacted(text: str) -> bool:
    """Whether something was taken out, so that the text is no longer fit to copy into a skill."""
    return MARK in text
