"""One file per chart family, and the pieces that they share."""
