"""The real servers that connectors are tested against, each with a client of its own."""
