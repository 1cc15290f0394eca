"""Passwords that are known by their place in a command line, a statement or a call."""

from skillmend.redact.labelled import NAME, VALUE, hide_credential, hide_value
from skillmend.redact.rule import Rule

# The programs, and what leads up to their password. The same short flag is a port or a path to others.
_PASSWORD_FLAGS = {
    "sshpass login mongosh mongodump mongorestore twine": "-p ",
    "mysql mariadb 7z": "-p",
    "mysqladmin": "password ",
    "sqlcmd bcp zip unzip": "-P ",
    "redis-cli": "-a ",
    "ldap": "-w ",
    "nuget": "-k ",
    "keytool jarsigner": r"-\w{0,9}pass ",
    "openssl apksigner": "pass:",
    "smbclient": r"-U [^\s%]{1,64}+%",
    "htpasswd": r"-\w{0,3}b\w{0,3} \S{1,100}+ \S{1,64}+ ",
}
_ARGUMENTS = r"(?: [^\s|;&]{1,100}+){0,12}?"
_AFTER_USER = r"""[ =]?["']?(?!\d+:\d+\s)[^\s:"']{1,128}+:(?!//)(?P<secret>[^\s"']++)"""
_QUOTED = r"""\\?["'](?![\s,)])(?P<secret>[^"'\\\n]{1,256}+)(?=\\?["'])"""
_PIPED = r"""(?x)
    \b(?:echo|printf) [ ] (?:-n[ ])? ["']? (?:[\w.-]{1,64}+:(?=[^\n]{0,200}chpasswd))? (?P<secret>[^\s"'|]++)
    ["']? [ ]? (?= \| [^\n|;&]{0,200}? (?: --password-stdin | --with-token | sudo[ ]-S | chpasswd ) )"""
_SETTING = rf"""(?x)
    (?: (?<![\w.])ENV | \bset(?:x|env) | \bset[ ]-[gU]?x | \bconfig(?:ure)?(?:[ ]set|[ ]--\w{{1,8}})? )
    [ ] [\w./:@-]{{0,100}}? {NAME} (?P<joint>[ ]) (?!-) {VALUE}"""
_USER_AND_PASSWORD = rf"""(?:\bauth ?= ?|Auth|\blogin)\( ?[^\s,()]{{1,100}}+, ?{_QUOTED}"""

RULES = (
    *(
        Rule((program,), rf"\b{program}\w{{0,8}}{_ARGUMENTS} {flag}(?P<joint>){VALUE}", hide_value)
        for programs, flag in _PASSWORD_FLAGS.items()
        for program in programs.split()
    ),
    Rule(("curl",), rf"(?<!\S)(?:-u|--(?:proxy-)?user){_AFTER_USER}", hide_credential),
    Rule((" -a ", " --auth"), rf"\b(?:https?|xh){_ARGUMENTS} (?:-a|--auth){_AFTER_USER}", hide_credential),
    Rule(("secret set",), rf"secret set{_ARGUMENTS} (?:-b|--body)(?P<joint> ){VALUE}", hide_value),
    Rule(("sqlplus",), rf"sqlplus{_ARGUMENTS} \w{{1,64}}+/(?P<secret>[^\s@]++)", hide_credential),
    Rule(("--password-stdin", "--with-token", "sudo -s", "chpasswd"), _PIPED, hide_credential),
    Rule(("env ", "setx ", "set -", "config ", "configure "), _SETTING, hide_value),
    Rule(("requirepass",), rf"requirepass(?P<joint> ){VALUE}", hide_value),
    Rule(
        ("password", "identified by", "securestring"),
        rf"(?:PASSWORD |with password |(?i:identified by )|SecureString |[sS]etPassword\(){_QUOTED}",
        hide_credential,
    ),
    Rule(("auth", "login("), _USER_AND_PASSWORD, hide_credential),
)
