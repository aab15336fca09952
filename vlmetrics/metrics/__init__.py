"""Metric declarations and the pipelines that evaluate them. No data frames and no marks."""
