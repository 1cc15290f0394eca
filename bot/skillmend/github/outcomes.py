"""Adds to the history what only GitHub knows: open and rejected pull requests, held findings, recurrences."""

from skillmend.github.client import Client
from skillmend.github.pulls import Pulls
from skillmend.github.store import Store
from skillmend.history import Entry, Status, entry_of, titled

_MAX_PULLS = 1000


def add_outcomes(client: Client, entries: dict[str, Entry]) -> None:
    records, pulls = Store(client).ledger.records, Pulls(client).recent(_MAX_PULLS)
    for key in {**records, **pulls}:
        record, pull, local = records.get(key), pulls.get(key), entries.get(key)
        outcome = pull.outcome if pull else records[key].pull
        status: Status = "held" if record and record.stage == "held" else "waiting"
        if outcome:
            status = "proposed" if outcome.state == "open" else outcome.state
        if status == "merged" and "reverted" in (local and local.status, record and record.stage):
            status = "reverted"
        entry = entry_of(record.signal, status) if record else titled(key, pulls[key].title, status)
        if local:
            entry.date, entry.commit, entry.signal = local.date, local.commit, entry.signal or local.signal
            # A commit that was made by hand has no pull request, or one that was closed instead of merged.
            if (
                local.status != "proposed"
                and status != "merged"
                and not (outcome and outcome.state == "open")
            ):
                entry.status = local.status
        if pull:
            entry.kind, entry.skill = pull.kind, pull.slug
        if outcome:
            entry.pull, entry.url = outcome.number, outcome.url
        entry.recurred = bool(local and local.recurred) or bool(record and record.has_recurred)
        entries[key] = entry
