"""What verbs are made of: zones, pools, costs, statuses and choices."""
