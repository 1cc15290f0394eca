"""Turns failed agent runs into small, checked pull requests against skills."""
