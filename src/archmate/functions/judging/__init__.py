"""Having a model judge the rules that only prose can state."""
