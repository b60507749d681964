"""The HTTP API: the application, its middleware, and how a route is declared."""
