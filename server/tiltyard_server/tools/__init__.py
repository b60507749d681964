"""The work behind the commands of `cli`. Only these modules may import the client and the bots."""
