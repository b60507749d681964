"""The HTTP routes, one module a topic. Each handler is declared with its entry."""
