"""Benchmarks. `python -m bench` times the commands; `python -m bench.reminders` counts remindable rules."""
