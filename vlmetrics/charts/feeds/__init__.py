"""Connects a chart to its rows: embedded, summarised or live."""
