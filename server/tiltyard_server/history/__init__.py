"""Reading, forking, exporting and proving a run's past. All of it comes from the store, on any node."""
