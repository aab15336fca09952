"""Reads what scikit-learn's model selection returns, by its shape and without importing it."""
