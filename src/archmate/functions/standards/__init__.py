"""From a written standard to rules: its clauses, what the model is asked, and what the draft is held to."""
