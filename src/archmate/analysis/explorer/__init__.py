"""The graph as one compact dataset, from which the explorer draws every view."""
