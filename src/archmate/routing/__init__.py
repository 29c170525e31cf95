"""Choosing a function or an expert for a request."""
