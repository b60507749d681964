"""A long run of a seeded test: `python -m tests.fuzz {packs,formulas,saves} MINUTES [FIRST_SEED]`."""

import sys
import traceback
from collections import Counter
from itertools import count
from time import monotonic, process_time

from tests.fuzz.parsing import try_formula
from tests.fuzz.playing import play_random_pack
from tests.fuzz.saves import try_save

TRIALS = {"packs": play_random_pack, "formulas": try_formula, "saves": try_save}


def run(trial, minutes, first_seed):
    """Print each kind of failure once, with its seed. Return whether there was none."""
    counts, failures, slowest, deadline = Counter(), Counter(), (0, 0), monotonic() + 60 * minutes
    for seed in count(first_seed):
        if monotonic() > deadline:
            break
        began = process_time()
        try:
            # A pack's trial gives the time of its slowest command.
            seconds = trial(seed, counts)
            slowest = max(slowest, (process_time() - began if seconds is None else seconds, seed))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            failures[place.filename, place.lineno] += 1
            if failures[place.filename, place.lineno] == 1:
                print(f"Seed {seed}:", "".join(traceback.format_exception(error, limit=-4)), flush=True)
    print(f"{seed - first_seed} seeds, {failures.total()} failed.")
    print(f"The slowest took {slowest[0]:.3f} s (seed {slowest[1]}).")
    print(dict(counts.most_common()))
    return not failures


if __name__ == "__main__":
    name, minutes, *seed = sys.argv[1:]
    sys.exit(not run(TRIALS[name], float(minutes), int(seed[0]) if seed else 0))
