"""Each provider takes a request in OpenAI's shape and gives its reply in OpenAI's shape."""
