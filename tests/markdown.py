"""Generated skills: nested lists, quotes, tables and fences, saved in the ways that people save files."""

from itertools import count

from hypothesis import strategies as st

_WORDS = st.sampled_from(
    ["run", "`make all`", "it's", "→", "'x'", "先测试", "**now**", "a/b.md", "1.", '"q"', "->"]
)
_LEAVES = st.one_of(
    st.lists(
        st.lists(_WORDS, max_size=4).map(lambda words: " ".join(["Do {}", *words])), min_size=1, max_size=2
    ),
    st.sampled_from(
        [
            ["```sh", "go {}", "", "stop {} \\", "  --now", "```"],
            ["~~~", "## ⚠️ Execution reminders", "1. {}", "~~~"],
            ["| A | B |", "|---|---|", "| {} | it's |", "| {} | b |"],
        ]
    ),
)


def _stacked(blocks):
    return [line for block in blocks for line in ["", *block]][1:]


def _listed(items, ordered, loose):
    lines = []
    for number, blocks in enumerate(items, 8):
        marker = f"{number}. " if ordered else "- "
        lines += [
            marker + "Item {}",
            *((" " * len(marker) + line).rstrip() for line in _stacked([[], *blocks])),
        ]
        lines += [""] * loose
    return lines


def _containers(inner):
    return st.one_of(
        st.builds(
            _listed,
            st.lists(st.lists(inner, max_size=2), min_size=1, max_size=3),
            st.booleans(),
            st.booleans(),
        ),
        st.lists(inner, min_size=1, max_size=2).map(
            lambda blocks: [f"> {line}".rstrip() for line in _stacked(blocks)]
        ),
    )


@st.composite
def skills(draw):
    """Every rule has a word of its own, `w<number>w`."""
    blocks = draw(st.lists(st.recursive(_LEAVES, _containers, max_leaves=4), min_size=1, max_size=3))
    lines = _stacked([["## Part {}", "", *block] for block in blocks])
    numbers = count()
    body = "\n".join(line.replace("{}", f"w{next(numbers)}w") for line in lines).rstrip("\n")
    text = (
        draw(st.sampled_from(["", "---\nname: demo\n---\n"]))
        + body
        + draw(st.sampled_from(["", "\n", "\n\n"]))
    )
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
