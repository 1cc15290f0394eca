"""The ledger's home: one file on a ref that is no branch.

Only someone who may push can write a ref, so an outsider cannot forge the ledger, and a fast-forward
lets only one of two concurrent writers win.
"""

import base64
import random
import time
from http import HTTPStatus

import msgspec
from github.ContentFile import ContentFile

from skillmend.errors import SkillmendError
from skillmend.github.client import Client, Refused, explained
from skillmend.github.ledger import VERSION, Ledger
from skillmend.github.refs import create_ref, move_ref, read_ref, write_commit, write_tree

REF = "skillmend/state"
FILE = "ledger.json"
# Seconds. They spread rival writers out, and give the winner's write time to show.
_PAUSES = (0.2, 2)


class _Versioned(msgspec.Struct):
    version: int


class Store:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._commit = read_ref(client, REF)
        self.ledger = _decode(self._download(self._commit)) if self._commit else Ledger()
        self.warning = ""

    def save(self, ledger: Ledger) -> bool:
        """False when another run has saved since this one read: start again, from a new `Store`."""
        if ledger == self.ledger:
            return True
        client = self._client
        try:
            tree = write_tree(client, None, {FILE: msgspec.json.encode(ledger)})
            commit = write_commit(client, tree, self._commit, "Update skillmend's ledger")
            won = (
                move_ref(client, REF, commit, force=False)
                if self._commit
                else create_ref(client, REF, commit)
            )
        except Refused as refusal:
            return self._do_without(str(refusal))
        if won:
            self._commit, self.ledger = commit, ledger
            return True
        for pause in _PAUSES:
            time.sleep(random.uniform(pause / 2, pause))
            if not self.is_current():
                return False
        return self._do_without(f"GitHub would not update refs/{REF}.")

    def is_current(self) -> bool:
        return read_ref(self._client, REF) == self._commit

    def _do_without(self, why: str) -> bool:
        """Pull requests and comments are still worth having without a memory."""
        self.warning = f"Held and waiting findings will not be remembered. {why}"
        return True

    def _download(self, commit: str) -> bytes:
        try:
            with explained("read the ledger", "contents: read"):
                file = self._client.repo.get_contents(FILE, commit)
                assert isinstance(file, ContentFile)
                # A file of over 1 MB comes without its content.
                return base64.b64decode(file.content or self._client.repo.get_git_blob(file.sha).content)
        except Refused as refusal:
            if refusal.status == HTTPStatus.NOT_FOUND:
                return b""
            raise


def _decode(data: bytes) -> Ledger:
    try:
        version = msgspec.json.decode(data, type=_Versioned).version
        if version > VERSION:
            raise SkillmendError(
                f"The ledger at refs/{REF} is in format {version}.", "Upgrade skillmend to read it."
            )
        return msgspec.json.decode(data, type=Ledger)
    except msgspec.DecodeError as error:
        raise SkillmendError(
            f"The ledger at refs/{REF} is damaged ({error}).",
            f"Delete it with `git push origin :refs/{REF}`; only held and waiting findings are lost.",
        ) from error
