"""Turning a written standard into rules: its clauses, the prompt, and validation of the draft."""
