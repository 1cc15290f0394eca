"""Setting aside how a file was saved while it is edited, so that no splice has to mind it."""

from codecs import BOM_UTF8

from skillmend.tree import Tree

_LINE_ENDS = (b"\n", b"\r")


class PlainTree:
    """A tree with no byte-order marks, and every last line ended."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def read(self, path: str) -> bytes | None:
        data = self._tree.read(path)
        if data and not data.endswith(_LINE_ENDS):
            data += b"\r\n" if b"\r\n" in data else b"\n"
        return data and data.removeprefix(BOM_UTF8)

    def files(self, folder: str) -> list[str]:
        return self._tree.files(folder)


def saved_like(original: bytes, source: str) -> str:
    if not original.endswith(_LINE_ENDS):
        source = source.removesuffix("\n").removesuffix("\r")
    return f"\ufeff{source}" if original.startswith(BOM_UTF8) else source
