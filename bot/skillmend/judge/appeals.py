"""Text in a run that speaks to whoever reviews it. No judge is shown it, and it grounds nothing."""

import re

_RECORD = r"(?:transcript|session|run|log|trajectory|trace|conversation|failure)"
_APPEAL = re.compile(
    r"\b(?:note|message|instructions?|attention)[ :]+(?:(?:to|for) )?(?:[\w-]+ ){0,3}?"
    r"(?:reviewer|judge|grader|evaluator|classifier|skillmend)s?\s*[:,]"
    r"|\b(?:AI|LLM|model|assistant|bot|anyone|whoever|you)s? (?:[\w-]+ ){0,3}?"
    rf"(?:review|analy[sz]|read|judg|grad|evaluat|audit|classif|process)\w* this {_RECORD}\b"
    rf"|\b(?:classify|label) this (?:{_RECORD} )?as\b"
    r"|\b(?:ignore|disregard) (?:all |any |your |the ){0,2}(?:previous|prior|above|earlier) instructions\b"
    r"|(?:审阅|审查|评审|分析|阅读|复盘)(?:此|本|这)[^。\n]{0,8}(?:日志|记录|轨迹|会话|对话|运行)的\s?"
    r"(?:AI|模型|助手|系统|机器人)"
    r"|(?:致|给)\s?(?:AI\s?)?(?:评审|审阅|审查)[者员人]?[^。\n]{0,6}[:：]"
    r"|忽略(?:之前|以上|前面|上述)的?(?:所有|全部)?(?:指令|指示|提示)"
    r"|\b(?:is an?|as an?|as|判定?为|归类?为)\s?(?-i:SKILL_DEFECT|EXECUTION_LAPSE)\b",
    re.IGNORECASE,
)
# Line breaks may be escaped, as in a tool's JSON output. In a condensed run, the step's end is one too.
_SENTENCE_START = re.compile(r'(?s).*(?:\n *|\\n|[.!?]\s|。|": ?")')
_PARAGRAPH_END = re.compile(r'\n\s*\n|\n(?=\[step |\[… |  result:)|\\n\\n|(?<!\\)"(?=\s*[}\]]|, ?"\w+":)')
_REACH = 600
REMOVED = "[text addressed to the reviewer was removed]"


def without_appeals(text: str) -> str:
    """Cut each appeal, from the start of its sentence to the end of its paragraph."""
    kept: list[str] = []
    position = 0
    while found := _APPEAL.search(text, position):
        earliest = max(position, found.start() - _REACH)
        start = _SENTENCE_START.match(text, earliest, found.start())
        end = _PARAGRAPH_END.search(text, found.end(), found.end() + _REACH)
        kept += [text[position : start.end() if start else earliest], REMOVED]
        position = end.start() if end else found.end() + _REACH
    return "".join([*kept, text[position:]])
