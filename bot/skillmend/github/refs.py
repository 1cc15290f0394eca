"""Refs and commits, written through the API so that GitHub signs them and no push credential is needed."""

from collections.abc import Callable, Mapping
from http import HTTPStatus

from skillmend.github.client import Client, Refused, explained

REGULAR_FILE = "100644"


def read_ref(client: Client, name: str) -> str | None:
    """The commit of a ref such as "heads/main"."""
    try:
        with explained(f"read the ref {name}", "contents: read"):
            return str(client.git("GET", f"ref/{name}")["object"]["sha"])
    except Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND:
            return None
        raise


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
    return str(client.git("POST", "trees", tree=entries, **({"base_tree": base} if base else {}))["sha"])


@explained("write the commit", "contents: write")
def write_commit(client: Client, tree: str, parent: str | None, message: str) -> str:
    return str(
        client.git("POST", "commits", message=message, tree=tree, parents=[parent] if parent else [])["sha"]
    )


def create_ref(client: Client, name: str, sha: str) -> bool:
    """False when it exists already."""
    try:
        with explained(f"create the ref {name}", "contents: write"):
            client.git("POST", "refs", ref=f"refs/{name}", sha=sha)
    except Refused as refusal:
        if refusal.says("already exists"):
            return False
        raise
    return True


def move_ref(client: Client, name: str, sha: str, *, force: bool) -> bool:
    """False when someone else was quicker, or when a merge queue holds the branch."""
    try:
        with explained(f"update the ref {name}", "contents: write"):
            client.git("PATCH", f"refs/{name}", sha=sha, force=force)
    except Refused as refusal:
        if refusal.status == HTTPStatus.CONFLICT or refusal.says("fast.forward|cannot lock|merge queue"):
            return False
        raise
    return True


def delete_ref(client: Client, name: str) -> None:
    try:
        with explained(f"delete the ref {name}", "contents: write"):
            client.git("DELETE", f"refs/{name}")
    except Refused as refusal:
        if not refusal.says("does not exist"):
            raise
