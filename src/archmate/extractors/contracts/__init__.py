"""What an endpoint takes and gives, as its clients see it."""
