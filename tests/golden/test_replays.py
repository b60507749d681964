import json
import os
import subprocess
import sys

from tests.golden.pythons import libraries_for, other_pythons
from tests.golden.renew import FOLDER, golden_openings
from tests.processes import ROOT

RENEW = "if the change is meant, run `python -m tests.golden.renew`"
SOURCES = [ROOT / name for name in ("protocol", "content", "engine")]


def test_every_shipped_mode_has_a_golden_replay():
    assert {file.stem for file in FOLDER.glob("*.json")} == golden_openings().keys(), RENEW


def test_golden_replays_reach_their_hashes_on_every_python_and_hash_seed():
    recorded = {
        file.stem: [
            {k: a[k] for k in ("hash", "stateHash")} for a in json.loads(file.read_bytes())["actions"]
        ]
        for file in FOLDER.glob("*.json")
    }
    others = [(program, [libraries_for(minor, program)]) for minor, program in other_pythons().items()]
    for hash_seed, (program, libraries) in enumerate([(sys.executable, []), (sys.executable, []), *others]):
        path = os.pathsep.join(map(str, [*SOURCES, *libraries]))
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": path}
        played = subprocess.run(
            [program, FOLDER.parent / "player.py"], env=environment, capture_output=True, timeout=300
        )
        assert played.returncode == 0, f"{RENEW}\n{played.stderr.decode()}"
        assert json.loads(played.stdout) == recorded, f"{program}, hash seed {hash_seed}: {RENEW}"
