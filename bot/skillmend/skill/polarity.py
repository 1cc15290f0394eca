"""Whether text tells the agent what *not* to do, so that quoting it alone could invert it."""

import re

from skillmend.skill.document import Rule
from skillmend.text import collapse, mask_code_spans

_PROHIBITION = (
    r"\b(?:never|(?:do|must|should|shall|may|can) ?not|(?:do|must|should|can)n?['’]ts?|avoid|forbidden"
    r"|prohibited|disallowed|banned|not allowed|not to|refrain|under no)\b"
    r"|禁止|严禁|不要|不得|不准|不许|不能|不可|不应|不允许"
    r"|切勿|请勿|绝不|避免|禁忌|[てで]は(?:いけ|なら)|しないこと|避け[るて]"
)
_NEGATION = r"\b(?:no|not|without)\b|n['’]t\b|[不勿别]|ない"
_OPENING_CONDITION = r"^\W*(?:(?:if|when|unless|where)\b(?! (?:not|to)\b)|如果|若|当)[^,，]*"
_CLAUSE_OF_CONSEQUENCE = r"(?<![^,，])[^,，]*就不[^,，]*"
# "To avoid a timeout, run:" gives a reason. "Things to avoid when shipping:" does not.
_PURPOSE = (
    r"\bto avoid (?!(?:when|while|in|at|on|for|are|include)\b)(?=[\w`])|(?:为了?|以|可以?|能|从而)避免(?=\w)"
)
# A label that says: what follows is wrong.
_BAD_LABEL = (
    r"^\W*(?:bad|wrong|incorrect|anti-?patterns?|not this|instead of)\b|^[^\w✅]*[❌✗✘🚫]"
    r"|\((?:bad|wrong|incorrect)\)|^\W*before\W*$|\b(?:bad|wrong|incorrect) (?:example|way|usage|pattern)s?\b"
    r"|反例|反模式|错误(?:做法|示例|写法|示范|用法)|^\W*错误\W*$|悪い例|^\W*ng\b|アンチパターン"
)
_BAD_HEADING = (
    r"\b(?:anti-?patterns?|mistakes|red flags|rationali[sz]ations|out of scope|non-goals)\b"
    r"|黑名单|常见错误|红线"
)
# What may come before a rule's own "never": "When tidying up, never…", "清理时切勿…".
_OCCASION = r"(?:\W*(?:if|when|while|before|after)\b[^,.]{0,80},|[^，。：]{0,30}[时前后])"
_MARKED_BAD = r"(?s)^(?:[^\w✅]*[❌✗✘🚫]|\W*(?:bad|wrong|incorrect|反例|错误做法)[:：])(?!.*[✅✓])"
_DOS_AND_DONTS = r"\bdo['’]?s? (?:and|&|/) "
# What a heading may hold beside a prohibition, and still name nothing that is prohibited.
_HEADING_FILLER = (
    r"\b(?:what|when|things?|patterns?|practices|actions?|commands?|operations?|behaviou?rs?|lists?|you|we|to|do"
    r"|use|run|this|these|it|that|are|is|the|any|of|following|ever|skill|absolutely|strictly|common|pitfalls)\b"
    r"|事项|事項|行为|操作|做法|清单|命令|的事|做|绝对|严格|絶対|[ぁ-ん]|[\W\d_]"
)
_SENTENCE_BREAK = r"[.!?][*_]*\s+(?=[A-Z*_])|[。！？](?![*_]*$)[*_]*\s*"


def _search(pattern: str, text: str) -> bool:
    # Compiled on first use, by the cache in `re`: most commands never get here.
    return re.search(pattern, _prose(text)) is not None


def _prose(text: str) -> str:
    """Without code, emphasis or line breaks, which could part the words of "do **not**"."""
    return collapse(re.sub(r"\*+|\b_+|(?<!_)_+\b", "", mask_code_spans(text))).lower()


def is_negative(text: str) -> bool:
    """Has a prohibition or any other negation."""
    return _search(_PROHIBITION, text) or _search(_NEGATION, text)


def prohibits(sentence: str) -> bool:
    """Forbids something. "If the tests do not pass:" does not."""
    not_orders = f"{_OPENING_CONDITION}|{_CLAUSE_OF_CONSEQUENCE}|{_PURPOSE}"
    return _search(_PROHIBITION, re.sub(not_orders, "", sentence.lower()))


def labels_bad(text: str) -> bool:
    return _search(_BAD_LABEL, text)


def _last_sentence(text: str) -> str:
    ends = list(re.finditer(_SENTENCE_BREAK, mask_code_spans(text)))
    return text[ends[-1].end() :] if ends else text


def forbidding_lead_ins(rule: Rule) -> list[str]:
    """The lead-ins from the outermost that forbids ("Never:") down to the rule."""
    endings = [_last_sentence(text) for text in rule.lead_ins]
    first = next((index for index, ending in enumerate(endings) if prohibits(ending)), None)
    return [] if first is None else endings[first:]


def is_forbidden_item(rule: Rule) -> bool:
    return bool(forbidding_lead_ins(rule))


def is_negative_heading(heading: str) -> bool:
    return not _search(_DOS_AND_DONTS, heading) and (
        labels_bad(heading) or _search(_BAD_HEADING, heading) or _names_prohibitions(heading)
    )


def is_counter_example(rule: Rule) -> bool:
    """Shows what is wrong without saying so itself: under a negative heading or column, or a bad example."""
    if rule.kind == "paragraph" and _search(rf"^{_OCCASION}?\W*(?:{_PROHIBITION}|no )", rule.text):
        return False
    labels = [text for text in rule.lead_ins if not text.startswith("</")]
    return (
        (rule.kind == "paragraph" and _search(_MARKED_BAD, rule.text))
        or any(map(is_negative_heading, rule.headings))
        or any(map(labels_bad, labels))
        or any(map(_is_negative_column, rule.columns))
    )


def is_warning(rule: Rule) -> bool:
    """Stands where it shows what not to do."""
    return is_counter_example(rule) or is_forbidden_item(rule)


def _is_negative_column(header: str) -> bool:
    # "Before" beside "After" is as often a time as a verdict.
    return _prose(header) != "before" and is_negative_heading(header)


def _names_prohibitions(heading: str) -> bool:
    """True of "Never do this" and "What to avoid"; not of "Never skip reviews", whose rules explain it."""
    rest, count = re.subn(_PROHIBITION, " ", _prose(heading))
    return bool(count) and len(re.sub(_HEADING_FILLER, "", rest)) < 3
