"""Refs, commits and files, through the API: GitHub signs the commits, and no push credential is needed."""

import base64
from collections.abc import Callable, Mapping
from http import HTTPStatus
from urllib.parse import quote

import msgspec

from skillmend.errors import SkillmendError
from skillmend.github.client import Client, Refused, explained

REGULAR_FILE = "100644"


class Object(msgspec.Struct, frozen=True):
    sha: str = ""


class Commit(Object, frozen=True):
    message: str = ""
    tree: Object = Object()
    parents: tuple[Object, ...] = ()


class File(Object, frozen=True):
    path: str = ""
    mode: str = REGULAR_FILE
    type: str = "blob"


class _Blob(Object, frozen=True):
    content: str = ""


class _Ref(msgspec.Struct):
    object: Object


class _Tree(msgspec.Struct):
    tree: list[File]
    truncated: bool = False


class _BranchHead(Object, frozen=True):
    commit: Commit = Commit()


class _Branch(msgspec.Struct):
    commit: _BranchHead


def read_ref(client: Client, name: str) -> str | None:
    """The commit of a ref such as "heads/main"."""
    try:
        with explained(f"read the ref {name}", "contents: read"):
            return client.call("GET", f"git/ref/{quote(name)}", _Ref).object.sha
    except Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND:
            return None
        raise


def read_branch(client: Client, name: str) -> Commit:
    """Its commit, which may come without its tree."""
    try:
        with explained(f"read the branch {name}", "contents: read"):
            head = client.call("GET", f"branches/{quote(name)}", _Branch).commit
    except Refused:
        if sha := read_ref(client, f"heads/{name}"):
            return Commit(sha)
        raise
    return Commit(head.sha, tree=head.commit.tree)


@explained("read a commit", "contents: read")
def read_commit(client: Client, sha: str) -> Commit:
    return client.call("GET", f"git/commits/{sha}", Commit)


@explained("list the repository's files", "contents: read")
def list_files(client: Client, tree: str) -> dict[str, File]:
    """The regular files, by path."""
    listed = client.call("GET", f"git/trees/{tree}", _Tree, recursive=1)
    if listed.truncated:
        raise SkillmendError(
            "The checkout is behind the default branch, which is too large to list through the API.",
            "Run it again from a checkout of the newest commit.",
        )
    return {one.path: one for one in listed.tree if one.type == "blob" and one.mode.startswith("100")}


def read_file(client: Client, commit: str, path: str) -> bytes | None:
    try:
        with explained(f"read {path}", "contents: read"):
            file = client.call("GET", f"contents/{quote(path)}", _Blob, ref=commit)
    except Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND:
            return None
        raise
    # A file of over 1 MB comes without its content.
    return base64.b64decode(file.content) or read_blob(client, file.sha)


@explained("read a file", "contents: read")
def read_blob(client: Client, sha: str) -> bytes:
    return base64.b64decode(client.call("GET", f"git/blobs/{sha}", _Blob).content)


@explained("write the commit", "contents: write")
def write_tree(
    client: Client,
    base: str | None,
    files: Mapping[str, bytes],
    mode: Callable[[str], str] = lambda _: REGULAR_FILE,
) -> str:
    entries = [
        {"path": path, "mode": mode(path), "type": "blob", "content": content.decode()}
        for path, content in files.items()
    ]
    return client.call("POST", "git/trees", Object, tree=entries, **({"base_tree": base} if base else {})).sha


@explained("write the commit", "contents: write")
def write_commit(client: Client, tree: str, parent: str | None, message: str) -> str:
    parents = [parent] if parent else []
    return client.call("POST", "git/commits", Object, message=message, tree=tree, parents=parents).sha


def create_ref(client: Client, name: str, sha: str) -> bool:
    """False when it exists already."""
    try:
        with explained(f"create the ref {name}", "contents: write"):
            client.call("POST", "git/refs", object, ref=f"refs/{name}", sha=sha)
    except Refused as refusal:
        if refusal.says("already exists"):
            return False
        raise
    return True


def move_ref(client: Client, name: str, sha: str, *, force: bool) -> bool:
    """False when someone else was quicker, or when a merge queue holds the branch."""
    try:
        with explained(f"update the ref {name}", "contents: write"):
            client.call("PATCH", f"git/refs/{quote(name)}", object, sha=sha, force=force)
    except Refused as refusal:
        if refusal.status == HTTPStatus.CONFLICT or refusal.says("fast.forward|cannot lock|merge queue"):
            return False
        raise
    return True


@explained("delete the branch", "contents: write")
def delete_ref(client: Client, name: str) -> None:
    client.call("DELETE", f"git/refs/{quote(name)}", object)
