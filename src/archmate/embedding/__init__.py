"""The local multilingual sentence encoder."""
