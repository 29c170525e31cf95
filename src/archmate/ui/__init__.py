"""The ways in: command line, web chat, MCP and the gateway."""
