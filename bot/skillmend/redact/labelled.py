"""Secrets that are known by what stands before them: a name, a header, a flag or a URL's user."""

import re

from skillmend.redact.rule import MARK, Rule, hide

# Whatever is assigned to such a name is a secret.
NAME = r"""(?ix:
    pass(?:word|wd|phrase) | [_.;-](?:pass|pwd?|pat|dsn) | sshpass | token | credentials? | _auth
  | secret(?:[_-]?key(?:_base)?)? | client-key-data
  | (?:api|access|private|account|auth|app|client|signing|encryption|license|master|model|subscription)
    [_-]?key
  | (?-i: [A-Z] (?<!CACHE)(?<!SORT)(?<!PRIMARY)(?<!PARTITION)(?<!PROJECT)(?<!ISSUE) _KEY )
  | [?&](?:key|sig|(?:x-amz-|x-goog-)?signature) | 密码 | 密钥 | パスワード
)"""
_NAME_ENDINGS = (
    *("pass", "password", "passwd", "passphrase", "pw", "pwd", "pat", "dsn", "secret", "token", "credential"),
    *("credentials", "auth", "key", "key_base", "key-data", "sig", "signature", "密码", "密钥", "パスワード"),
)
_ANY_ENDING = f"(?:{'|'.join(_NAME_ENDINGS)})"
VALUE = r"""(?x:
    (?P<quote>"{3}|'{3}|\\?["']) (?![\s)]) (?P<quoted> (?: (?!(?P=quote)) (?:\\.|[^\n]) ){1,4096}+ )
  | (?P<bare> (?: [^\s"'`\\] | \\[!$&#*] )++ )
)"""
_JOINT = r"(?P<joint>(?:: ?(?i:str|string) ?(?==))?[ \t]{0,40}+(?::=|=>|[:=：])[ \t]{0,40}+)"
_ASSIGNMENT = rf"""{NAME}(?:\\?["']\]?)?{_JOINT}{VALUE}"""
# The name is a string itself: a field beside a `value`, or the first of a call's two arguments.
_FIELD = r"""\\?["']? [,\s]{1,40}+ \\?["']? [vV]alue \\?["']? [ ]? [:=] [ ]?"""
_PAIR = rf"""(?x) {NAME} (?P<joint> {_FIELD}
  | \\?["'], [ ]? (?= \\?["'] (?![a-zA-Z_ -]*+\\?["']) [^\s"']{{1,256}}+ ["'] \) ) ) {VALUE}"""
_ON_NEXT_LINE = rf"(?x) {NAME} (?P<joint> {_FIELD} | : [ ] [|>]-? \r?\n [ ]{{1,40}}+ ) {VALUE}"
_FLAG = rf"--(?:[a-z]{{1,20}}-){{0,3}}(?:password|passphrase|token|secret|api-?key)(?P<joint> )(?!-){VALUE}"

# In these looser places a value is a secret only if it looks made up: see `_if_made_up`.
_MADE_UP = r"(?a:(?P<secret>[\w+/][\w+/=.!@#%^*~-]{7,}+))"
_AFTER_NAME = rf"""(?ix)
    (?: password | passwd | passphrase | token | secret | (?:api|access|private|license)[ _-]?key
      | -(?:store)?pass | identified[ ]by )
    (?: :- | %3D | [\s"'`*|>,:=()\\]{{1,16}}+ )
    (?: (?:is|was|provided|str|value) [\s"'`:=\\]{{1,8}}+ )?  # "token is"; "value:" under a name
    {_MADE_UP}"""
_AFTER_VAGUE_NAME = rf"""(?ix)
    (?: key | auth | pass | pwd? | signature | [?&]code
      | (?:key|token|secret|password) (?: \d | _(?!file|path|dir|url|id|name)[a-z\d]{{1,12}}+ ) )
    \\?["']? [ ]? [:=] [ ]? \\?["']? {_MADE_UP}"""
_URL_PASSWORD = r"""(?x)
    :// [^\s/:"']{0,256}+ : (?!\d+[/?])                           # a user, not a host and its port
    (?P<secret>[^\s"']{1,256}?) @ (?= [\w.\[${<-]++ (?!@) )"""
_AUTHORIZATION = r"""(?ix)
    authorization \\?["']? (?: [ \t]?[:=] | (?<=["']),(?=[ ]?["']) ) [ \t]{0,8} \\?["']?
    (?: (?:bearer|basic|token|digest|bot|(?:api-?)?key|negotiate|oauth) [ ] )?+
    (?! (?-i:[a-z]+) [ ] [a-z] )                                  # not a sentence
    (?P<secret>[^\s"'`\\]{6,}+)"""
_COOKIE = r"""(?i)cookie\\?["']?: ?\\?["']?(?P<secret>[\w.-]{1,64}+=(?![$<{])[^\n"'`\\]++)"""

_PLACEHOLDER = r"""(?ix)
    \$[{(] | %\w+%$ | %[s(]                                       # a variable, or a format
  | \$(?:env:)? (?: (?-i:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*) | \d ) (?![\w!@#%^*$])
  | [<{\[(=>|] | \W*$                                             # <key>, or only punctuation
  | .{0,12}(?:\.\.\.|…|[*x•]{3})$ | \.\.\.                        # masked already
  | your[_ -][a-z_ -]+$ | (?:true|false|null|none|nil|yes|no|\d)$
  | (?-i: (?:API_)?(?:TOKEN|KEY|SECRET|PASSWORD)$ | REDACTED$ )
  | (?-i: (?:~|\.{0,2})(?:/[a-z0-9_.\[\]-]+)+/?$ )                # a path
  | [\w./-]+\.(?:json|pem|ya?ml|txt|p12|pub)$                     # a file"""
_CODE = r"""(?ix)
    [a-z_][a-z_.]*[(\[]                                           # a call or a subscript
  | (?:self|this|os|process|args|config|settings|env|secrets|var)\.[\w.]+\W*$
  | [a-z_.]*(?:token|key|secret|password)[,)]                     # an argument that is passed on
  | --?[a-z-]+$ | id=                                             # a flag, or Docker's `--secret id=`
  | (?:str|string|int|bool|bytes|any|undefined|write|include|required|optional|missing|invalid|expired)\W*$"""
_NEXT_PARAMETER = r"[&;,(](?=[\w-]{1,40}=)"


def names_secret(name: str) -> bool:
    return bool(re.search(rf"{NAME}$", name[-40:]))


def is_placeholder(value: str) -> bool:
    return bool(re.match(_PLACEHOLDER, value))


def hide_credential(match: re.Match[str]) -> str:
    return match[0] if is_placeholder(match["secret"]) else hide(match)


def _if_made_up(match: re.Match[str]) -> str:
    """Digits among both cases, or in a long unbroken word; names such as `db-login-v2` have neither."""
    value = match["secret"].rstrip(".*")
    unbroken = re.search(r"[A-Za-z\d]{16}", value) and not value.isdigit()
    made_up = re.search(r"\d", value) and (unbroken or value not in (value.lower(), value.upper()))
    return hide(match, length=len(value)) if made_up and not is_placeholder(value) else match[0]


def hide_value(match: re.Match[str]) -> str:
    if match["quoted"]:
        return match[0] if is_placeholder(match["quoted"]) else hide(match, "quoted")
    value = re.split(_NEXT_PARAMETER, match["bare"], maxsplit=1)[0]
    rest = match["bare"][len(value) :]
    value = value.rstrip(",;.)}&")
    ordinary = is_placeholder(value) or re.match(_CODE, match["bare"]) or _reads_as_prose(match, value)
    kept = match[0] if ordinary else hide(match, "bare", len(value))
    # The parameters after this one in a query or connection string were consumed with it.
    return kept.removesuffix(rest) + "".join(map(_parameter, re.split(r"(?=[&;,(])", rest)))


def _parameter(text: str) -> str:
    name, _, value = text.partition("=")
    return f"{name}={MARK}" if names_secret(name) and not is_placeholder(value) else text


def _reads_as_prose(match: re.Match[str], value: str) -> bool:
    """As in "Invalid token: please log in", or "the --token flag"."""
    if match["joint"] == "=" or not value.isalpha() or not value[1:].islower():
        return False
    follows = match.string[match.end() : match.end() + 2]
    return (len(value) < 5 and "=" not in match["joint"]) or (follows[:1] == " " and follows[1:].isalpha())


RULES = (
    Rule(("://",), _URL_PASSWORD, hide_credential),
    Rule(("://",), r"://(?P<secret>[A-Za-z0-9_-]{20,}+)@"),
    Rule(("@tcp(",), r":(?P<secret>[^\s:@]{1,256}+)@tcp\(", hide_credential),
    Rule(("authorization",), _AUTHORIZATION, hide_credential),
    Rule(("bearer ",), r"(?i)\bbearer (?=[\w.~+/-]{0,64}\d)(?P<secret>[\w.~+/=-]{12,}+)", hide_credential),
    Rule(("cookie",), _COOKIE, hide_credential),
    Rule(("curl",), r""" (?:-b|--cookie) ["']?[\w.-]{1,64}+=(?P<secret>[^\s"']++)""", hide_credential),
    Rule(_NAME_ENDINGS, _ASSIGNMENT, hide_value, sign=rf"{_ANY_ENDING}\W{{0,43}}[:=：]"),
    Rule(_NAME_ENDINGS, _PAIR, hide_value, sign=rf"{_ANY_ENDING}\W{{1,43}}(?:value|['\"])"),
    Rule(("  value:", '  "value', ": |", ": >"), _ON_NEXT_LINE, hide_value),
    Rule(("--",), _FLAG, hide_value),
    # Maven's settings, and .netrc.
    Rule(
        ("password",),
        r"(?i)(?:<password>|\blogin\s{1,8}\S{1,100}+\s{1,8}password )(?P<secret>[^\s<]++)",
        hide_credential,
    ),
    Rule(("password is",), r"""(?i)password is:? ["'`]?(?=\S{0,64}\d)(?P<secret>[^\s"'`]{6,}+)"""),
    Rule(("pass", "token", "secret", "key", "identified"), _AFTER_NAME, _if_made_up),
    Rule(
        ("pass", "token", "secret", "key", "auth", "pw", "signature", "code="), _AFTER_VAGUE_NAME, _if_made_up
    ),
)
