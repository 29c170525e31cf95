"""The scanner: facts about source code, with one subpackage per language."""
