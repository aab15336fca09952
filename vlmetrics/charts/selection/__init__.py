"""Charts for choosing a model: cross-validation, searches and curves."""
