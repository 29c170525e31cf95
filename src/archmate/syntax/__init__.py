"""The neutral syntax that every language is translated into, and its helpers."""
