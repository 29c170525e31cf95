"""Each module here has `read(classes) -> list[Draft]` for one way of mapping classes to a database."""
