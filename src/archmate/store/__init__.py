"""The one cache of facts about repositories. Anything in it can be deleted at any time."""
