"""The ledger's home: one file on a ref that is no branch. Only someone who may push can write it.

GitHub says that an update without force must be a fast-forward, but git itself checks that only for
branches. So a writer also reads the ref just before it moves it, and `publish` reads it again at the end:
a run whose save was overwritten finds out, and saves again.
"""

import random
import time
from contextlib import suppress
from http import HTTPStatus

import msgspec

from skillmend.errors import SkillmendError
from skillmend.github.client import ApiError, Client, Refused
from skillmend.github.git_data import (
    create_ref,
    list_files,
    move_ref,
    read_blob,
    read_commit,
    read_file,
    read_ref,
    write_commit,
    write_tree,
)
from skillmend.github.ledger import VERSION, Ledger

REF = "skillmend/state"
BRANCH = "heads/skillmend-state"
"""Takes the ref's place on a server that keeps only branches."""
FILE = "ledger.json"
# Seconds. They spread rival writers out, and give the winner's write time to show.
_PAUSES = (0.2, 2)


class _Versioned(msgspec.Struct):
    version: int


class Store:
    def __init__(self, client: Client) -> None:
        self._client = client
        found = ((ref, commit) for ref in (REF, BRANCH) if (commit := self._read(ref)))
        self._ref, self._commit = next(found, (REF, ""))
        self.ledger = self._decode(self._download()) if self._commit else Ledger()
        self.warning = ""

    def save(self, ledger: Ledger) -> bool:
        """False when another run has saved since this one read: start again, from a new `Store`."""
        if ledger == self.ledger:
            return True
        try:
            tree = write_tree(self._client, None, {FILE: msgspec.json.encode(ledger)})
            commit = write_commit(self._client, tree, self._commit, "Update skillmend's ledger")
            return self._advance(commit) if self._commit else self._begin(commit, ledger)
        except ApiError as error:
            # Pull requests and comments are still worth having without a memory.
            self.warning = f"Held and waiting findings will not be remembered. {error}"
            return True

    def is_current(self) -> bool:
        return self._read(self._ref) in (self._commit, None)

    def _begin(self, commit: str, ledger: Ledger) -> bool:
        with suppress(Refused):
            if not self._advance(commit):
                return False
            if not ledger.adds_to_pulls or self._read(REF):
                return True
        # A branch is in everyone's way, so there is none until something would be lost without it.
        if not ledger.adds_to_pulls:
            return True
        self._ref, self._commit = BRANCH, ""
        return self._advance(commit)

    def _advance(self, commit: str) -> bool:
        if self._commit and not self.is_current():
            return False
        client, ref = self._client, self._ref
        if move_ref(client, ref, commit, force=False) if self._commit else create_ref(client, ref, commit):
            self._commit = commit
            return True
        for pause in _PAUSES:
            time.sleep(random.uniform(pause / 2, pause))
            if not self.is_current():
                return False
        raise Refused(
            f"GitHub would not update refs/{ref}.", "Check the repository's rulesets.", HTTPStatus.CONFLICT
        )

    def _read(self, ref: str) -> str | None:
        try:
            return read_ref(self._client, ref)
        except Refused:
            return None

    def _download(self) -> bytes:
        if data := read_file(self._client, self._commit, FILE):
            return data
        # A server may give contents only by branch.
        file = list_files(self._client, read_commit(self._client, self._commit).tree.sha).get(FILE)
        return read_blob(self._client, file.sha) if file else b""

    def _decode(self, data: bytes) -> Ledger:
        place = f"refs/{self._ref}"
        try:
            version = msgspec.json.decode(data, type=_Versioned).version
            if version > VERSION:
                raise SkillmendError(
                    f"The ledger at {place} is in format {version}.", "Upgrade skillmend to read it."
                )
            return msgspec.json.decode(data, type=Ledger)
        except msgspec.DecodeError as error:
            raise SkillmendError(
                f"The ledger at {place} is damaged ({error}).",
                f"Delete it with `git push origin :{place}`; only held and waiting findings are lost.",
            ) from error
