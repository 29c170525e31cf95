"""The code graph, which rules, reports, questions and pictures read."""
