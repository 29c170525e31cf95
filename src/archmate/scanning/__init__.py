"""The source files of a repository, with their imports and syntax trees."""
