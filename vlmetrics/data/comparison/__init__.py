"""Sources in which each row holds every model's output, so that models can be compared."""
