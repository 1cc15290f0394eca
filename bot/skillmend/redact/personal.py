"""What names a person: home folders and e-mail addresses."""

import re

from skillmend.redact.rule import Rule, hide

_HOME = r"""(?x)
    (?: \\?/ (?:home|Users) \\?/                    # /home/, also with JSON's escapes
      | : (?:\\{1,4}|/) [Uu]sers (?:\\{1,4}|/)      # C:\Users\
      | \\home\\{1,2}                               # WSL, seen from Windows
    ) (?P<secret> \w[\w.@-]*+ (?: (?:[ ][A-Z]\w*+){1,2} (?=[\\/]) )? )"""
# Agents name a project's folder after its path, with dashes for slashes.
_DASHED_HOME = r"(?:[/\\]--?|\bC--|(?<![\w-])-)(?:home|Users)-(?P<secret>\w++)"
_ESCAPED_HOME = r"%2F(?:home|Users)%2F(?P<secret>[\w.-]++)"
_ADDRESS = r"""(?ax) (?<![\w.+-])
    (?P<secret> (?P<user>[\w.+-]++) (?:@|%40)
        (?!\d+\.\d)                                 # not a package's version
        (?:[A-Za-z0-9-]++\.){1,8} (?P<top>[A-Za-z]{2,}+)
    ) (?!\d)"""
_WORD_BREAK = r"""[\s"'`=(,]|\\[nt]"""
_WEB_OR_RELATIVE = r"(?a)https?://[^@]*|(?![ab]$)(?:[.~]/)?\w[\w./-]*|~"
_BEFORE_LOGIN = r"""(?:\b(?:ssh|scp|sftp|rsync) (?:[^\s"';|&]+ ){0,8}|://(?:\S*:)?)$"""
_SHARED_HOMES = "runner|runneradmin|linuxbrew|user|username|you|shared|public|default"
_FILE_ENDINGS = "png|jpg|jpeg|svg|webp|gif|js|json|tgz|patch|service|md"


def _line_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]


def _home(match: re.Match[str]) -> str:
    word = re.split(_WORD_BREAK, _line_before(match))[-1]
    elsewhere = match[0].startswith("/") and re.fullmatch(_WEB_OR_RELATIVE, word)
    return match[0] if elsewhere or re.fullmatch(_SHARED_HOMES, match["secret"].lower()) else hide(match)


def _address(match: re.Match[str]) -> str:
    is_login = match["user"] == "git" or re.search(_BEFORE_LOGIN, _line_before(match))
    return match[0] if is_login or re.fullmatch(_FILE_ENDINGS, match["top"].lower()) else hide(match)


RULES = (
    Rule(("home", "users"), _HOME, _home),
    Rule(("-home-", "-users-"), _DASHED_HOME),
    Rule(("%2f",), _ESCAPED_HOME),
    Rule(("@", "%40"), _ADDRESS, _address),
)
