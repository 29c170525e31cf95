"""Reading a request with no model: link its names, match a kind of question, fill its slots, account for the rest."""
