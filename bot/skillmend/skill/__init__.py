"""Skills: finding them, reading their rules and reminders, and splicing edits into them."""
