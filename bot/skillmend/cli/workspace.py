"""Moved to skillmend.workspace; import it from there."""

from skillmend.workspace import Workspace as Workspace
