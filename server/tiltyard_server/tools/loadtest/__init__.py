"""`tiltyard loadtest`: random players at a fixed rate, and a report of their latency."""
