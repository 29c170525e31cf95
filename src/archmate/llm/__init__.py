"""The one door to the language models. No other package imports a provider's SDK."""
