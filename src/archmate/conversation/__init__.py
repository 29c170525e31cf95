"""From a request to a proposed action to a result, with history."""
