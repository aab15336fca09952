"""Sources, roles and summaries: the only code that touches a data frame."""
