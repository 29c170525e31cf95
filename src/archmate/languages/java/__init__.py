"""Java: a lexer for dependencies and a parser for declarations."""
