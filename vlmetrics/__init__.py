"""Vega-Lite charts that compute their own model-evaluation metrics."""
