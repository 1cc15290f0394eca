"""Secrets that show what they are by their shape: private keys and providers' tokens."""

import re

from skillmend.redact.rule import Rule, hide

# How each provider's tokens start, and what follows.
_PROVIDERS = {
    "ghp_ gho_ ghu_ ghs_ ghr_": r"(?:\w{20}|\d++_[\w.-]{12})[\w.-]*(?<!\.)",
    "github_pat_ glpat- glrt- gldt- glptt- dckr_pat_ GOCSPX- ya29. 1//0": r"[\w-]{16,}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sb_secret_ tskey- nvapi- tvly- PMAK-": r"[\w-]{16,}",
    "sk-": r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16}|[A-Za-z0-9]{20}|(?=[\w-]{0,40}\d)[\w-]{32})[\w-]*",
    "xox xapp-": r"\w-[\w-]{10,}",
    "AKIA ASIA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "AIza pypi-Ag ATATT hvs. AGE-SECRET-KEY-": r"[\w=-]{24,}",
    "hf_ npm_ gsk_ r8_ lin_api_ ntn_ sbp_ shpat_ shpss_ dop_v1_ xai- pplx- pul-": r"[A-Za-z0-9]{30,}",
    "dapi": r"[a-f0-9]{32}",
    "SG.": r"[\w-]{16,}+\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,2048}+\.[\w-]{8,}+\.[\w-]*",  # A JSON web token.
    "LS0tLS1CRUdJTi": r"[A-Za-z0-9+/=]{24,}",  # "-----BEGIN" in base64.
}
# A token may follow an escaped line break, an escaped "=", or the "_" or "-" of a file's name.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D))"
_KEY_LINE = r"-----{} [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
_BEGIN, _END = _KEY_LINE.format("BEGIN"), _KEY_LINE.format("END")
_BASE64_LINES = r"(?:[A-Za-z0-9+/=]{1,100}+\r?\n)++"


def _if_end_of_key(match: re.Match[str]) -> str:
    return hide(match) if match["end"] else match[0]


def _if_random(match: re.Match[str]) -> str:
    """A hash has one case, and a long name in camel case has few capitals."""
    word = match["word"]
    both_cases = min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= len(word) // 4
    return hide(match) if both_cases else match[0]


RULES = (
    Rule(("private key",), rf"(?s)(?P<secret>{_BEGIN}(?:.*?{_END}|.*))"),
    # As `tail` shows one.
    Rule(("private key",), rf"(?m)^(?P<secret>{_BASE64_LINES}(?P<end>{_END})?)", _if_end_of_key),
    Rule(("private-lines",), r"Private-Lines: \d++(?P<secret>(?:\s[A-Za-z0-9+/=]{16,}+)++)"),
    *(
        Rule((start.lower(),), rf"(?a){_TOKEN_START}(?P<secret>{re.escape(start)}{rest})")
        for starts, rest in _PROVIDERS.items()
        for start in starts.split()
    ),
    Rule((":aa",), r"(?a)(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{30,})"),  # Telegram.
    Rule(
        ("hooks",),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})",
    ),
)
# A prefix and a long random word, unless the prefix names a digest. It comes after every surer rule.
ANY_PROVIDER = Rule(
    ("_", "-", "."), r"(?a)[_.-](?<!sha\d{3}-)(?P<secret>(?P<word>[A-Za-z0-9]{32,}+)[\w-]*+)", _if_random
)
