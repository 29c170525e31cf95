"""What a model is shown: retrieval, token budgets, and checking what it cites."""
