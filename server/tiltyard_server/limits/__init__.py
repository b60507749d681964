"""Rate limits, CPU budgets and size limits, which keep one client from taking a node's resources."""
