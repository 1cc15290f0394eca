"""Telling a generated skill, whose edits would be lost, from one that people write."""

import re

from skillmend.skill.catalog import Skill

_NOTICE = r"(?i)auto-?generated|@generated|generated (?:from|by|with|file)|do not edit|自动生成|自動生成"
_COMMENT = r"(?ms)^<!--(.*?)(?:-->|\Z)"
_NOTICE_RULES = 5
_TEMPLATE_ENDINGS = (".tmpl", ".j2", ".jinja", ".template", ".in")


def generated_from(skill: Skill, file: str, line: int) -> str | None:
    """The source of that line of the file, if a tool writes it."""
    for ending in _TEMPLATE_ENDINGS:
        if skill.read(file + ending) is not None:
            return skill.path(file + ending)
    document = skill.document(file)
    notices = re.findall(r"(?m)^#.*", document.frontmatter)
    region = None
    for rule in document.rules:
        if rule.kind != "paragraph" or "<!--" not in rule.text:
            continue
        for comment in re.findall(_COMMENT, rule.text):
            edge = re.search(r"(?i)\b(?:(start|begin)|end)\b", comment)
            if edge and rule.lines[0] <= line and re.search(_NOTICE, comment):
                region = comment if edge[1] else None
            elif not edge and rule.number <= _NOTICE_RULES:
                notices.append(comment)
    notice = region or next((notice for notice in notices if re.search(_NOTICE, notice)), None)
    if notice is None:
        return None
    source = re.search(r"(?a)[\w./-]+\.[A-Za-z]\w*", notice)
    return source[0] if source else "a source that its notice does not name"
