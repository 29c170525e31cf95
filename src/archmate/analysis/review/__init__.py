"""The review: the worst risks of a codebase, each with its evidence and a first step."""
