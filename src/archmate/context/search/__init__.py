"""Finding the places that a question is about, by words, meaning and the dependency graph."""
