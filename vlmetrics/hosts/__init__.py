"""Tools that supply a chart's rows, one file each."""
