"""The limits on what one command or one prompt may cost, and the prices of the engine's work.

Work is counted and never timed, so that every machine gives the same result. One unit is about one operator
of a formula. The prices cover what the server then does with the result: views, hashes and encoding.
`bench/budget.py` times the most expensive packs that we know of.
"""

MAX_WORK = 5_000_000
# Listing an actor's actions may take this much in equal shares, and the reserve beside.
LISTING_SHARED = 500_000
LISTING_RESERVE = 3_000_000
MAX_COMBINATIONS = 10_000
MAX_STATE_BYTES = 2 * 2**20
# A game with more seats has more views to keep, so its rows cost more and its state must be smaller.
SEATS_PER_GROUP = 8

# One turn of a plain loop in the engine, such as over the actors, or an event's listeners.
SCAN_WORK = 4
# One effect, or one pass through a loop that does more.
STEP_WORK = 30
# One target of a verb, with the frame that it may make.
TARGET_WORK = 150
# One option of a choice or of an action's parameter, with its place in the prompt.
OPTION_WORK = 120
# Each byte of a row that is written.
BYTE_WORK = 4
