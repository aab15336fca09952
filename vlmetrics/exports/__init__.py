"""What a finished spec can be turned into."""
