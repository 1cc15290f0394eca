"""Reads any agent's log into one normal form."""
