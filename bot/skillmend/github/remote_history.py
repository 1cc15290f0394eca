"""Adds to the history what only GitHub knows: open and rejected pull requests, held findings, recurrences."""

from skillmend.github.client import Client
from skillmend.github.ledger import Outcome, Record
from skillmend.github.ledger_store import Store
from skillmend.github.pulls import Pulls
from skillmend.history import Entry, Status, entry_of, titled

_MAX_PULLS = 1000


def add_outcomes(client: Client, entries: dict[str, Entry]) -> None:
    records, pulls = Store(client).ledger.records, Pulls(client).recent(_MAX_PULLS)
    for key in {**records, **pulls}:
        record, pull, local = records.get(key), pulls.get(key), entries.get(key)
        outcome = pull.outcome if pull else records[key].pull
        status = _status(outcome, record, local)
        entry = entry_of(record.signal, status) if record else titled(key, pulls[key].title, status)
        if local:
            entry.date, entry.commit, entry.signal = local.date, local.commit, entry.signal or local.signal
        if pull:
            entry.kind, entry.skill = pull.kind, pull.slug
        if outcome:
            entry.pull, entry.url = outcome.number, outcome.url
        entry.recurred = bool(local and local.recurred) or bool(record and record.has_recurred)
        entries[key] = entry


def _status(outcome: Outcome | None, record: Record | None, local: Entry | None) -> Status:
    state = outcome.state if outcome else None
    if state == "open":
        return "proposed"
    if state == "merged":
        return "reverted" if "reverted" in (local and local.status, record and record.stage) else "merged"
    # A commit that was made by hand has no pull request, or one that was closed instead of merged.
    if local and local.status != "proposed":
        return local.status
    return state or ("held" if record and record.stage == "held" else "waiting")
