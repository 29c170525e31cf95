"""Access to language models. No other package imports a provider's SDK."""
