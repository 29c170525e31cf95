"""The router that needs no language model."""
