"""Everything that talks to GitHub.

An event comes in through `triggers` and `jobs`; `intake` collects an issue's runs.
`publish` turns findings into pull requests: `survey` looks, `plan` decides, `execute` writes,
and the `ledger` remembers. What people read is in `pull_body`, `narrator` and wording.toml.
"""
