"""What a run leaves behind: its record, its verdicts, and the store that keeps them."""
