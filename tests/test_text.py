import pytest

from skillmend.text import code_spans, mask_code_spans


@pytest.mark.parametrize(
    ("markdown", "spans", "masked"),
    [
        ("a `b` c", ["b"], "a xxx c"),
        ("`` a`b `` `c", ["a`b"], "xxxxxxxxx `c"),
        ("``a` `b`", [""], "``axxxb`"),
        (r"\`@file\`", [], r"\`@file\`"),
        (r"`a\` \\`b`", ["a\\", "b"], r"xxxx \\xxx"),
    ],
)
def test_code_spans_are_those_of_commonmark(markdown, spans, masked):
    assert code_spans(markdown) == spans
    assert mask_code_spans(markdown) == masked
