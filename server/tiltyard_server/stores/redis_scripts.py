"""The Redis store's keys and scripts. A script has no rollback, so each checks first and writes last.

A run is two hashes: its notes, and its journal, with the fields `owner`, `sequence`,
`e<sequence>` (entries), `c<sequence>` (checkpoints) and `r<receipt>`.
"""

from hashlib import sha1


class Script:
    def __init__(self, body: str) -> None:
        # With this first line a full or read-only Redis refuses the script before it has written anything.
        self.text = f"#!lua\n{body}"
        self.sha = sha1(self.text.encode(), usedforsecurity=False).hexdigest()


def run_keys(run_id: str) -> tuple[str, str]:
    return f"tiltyard:{{{run_id}}}:journal", f"tiltyard:{{{run_id}}}:notes"


def shelf_key(shelf: str) -> str:
    return f"tiltyard:shelf:{shelf}"


# For each commit: its run's keys; and owner, sequence, receipt, entry, checkpoint, the number of
# notes, and their names and values. Returns each commit's `Verdict`.
COMMIT = Script("""
local verdicts, at = {}, 1
for k = 1, #KEYS, 2 do
    local owner, sequence, receipt, entry, checkpoint, notes = unpack(ARGV, at, at + 5)
    local first_note = at + 6
    at = first_note + 2 * notes
    local held = redis.call('HMGET', KEYS[k], 'owner', 'sequence', 'r' .. receipt)
    local verdict = 0
    if (held[1] or owner) ~= owner or (held[2] or 0) + 1 ~= tonumber(sequence) then
        verdict = 1
    elseif held[3] then
        verdict = 2
    else
        redis.call('HSET', KEYS[k], 'sequence', sequence, 'e' .. sequence, entry, 'r' .. receipt, sequence)
        if not held[1] then redis.call('HSET', KEYS[k], 'owner', owner) end
        if checkpoint ~= '' then redis.call('HSET', KEYS[k], 'c' .. sequence, checkpoint) end
        if at > first_note then redis.call('HSET', KEYS[k + 1], unpack(ARGV, first_note, at - 1)) end
    end
    verdicts[#verdicts + 1] = verdict
end
return verdicts
""")

TAKE = Script("""
local sequence = redis.call('HGET', KEYS[1], 'sequence')
if not sequence then return false end
redis.call('HSET', KEYS[1], 'owner', ARGV[1])
return {sequence, redis.call('HGETALL', KEYS[2])}
""")

# Writes a field of the last key, if any key before it exists. ARGV[1] is HSET or HSETNX.
PUT = Script("""
if #KEYS > 1 and redis.call('EXISTS', KEYS[1]) == 0 then return false end
redis.call(ARGV[1], KEYS[#KEYS], ARGV[2], ARGV[3])
return redis.call('HGET', KEYS[#KEYS], ARGV[2])
""")
