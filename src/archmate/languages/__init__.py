"""One package for each language: its lexer, its translator, its import resolver and its traits."""
