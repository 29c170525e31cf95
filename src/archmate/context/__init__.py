"""Context for prompts: retrieval, token budgets and verification of citations."""
