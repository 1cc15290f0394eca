"""Proposing signals from a run, and checking that the run supports them."""
