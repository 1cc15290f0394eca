"""Everything that talks to GitHub. Importing the package itself loads nothing heavy."""
