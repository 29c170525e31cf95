"""Rule checking, layer recovery, baselines and diagrams."""
