"""Expressions, transforms, validation and the engine. Nothing here knows a metric."""
