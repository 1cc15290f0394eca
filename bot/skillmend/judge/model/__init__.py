"""The model judge: one prompt, one answer schema, and the ways of reaching a model."""
