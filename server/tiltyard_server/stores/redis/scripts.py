"""The Redis store's keys and scripts. A script has no rollback, so each checks first and writes last.

A run is two hashes: its notes, and its journal, with the fields `owner`, `sequence`,
`e<sequence>` (entries), `c<sequence>` (checkpoints) and `r<receipt>`. In a packed journal, `packed` (its
name), `data` and `summary` take the place of the last three.
"""

from collections.abc import Sequence
from hashlib import sha1
from typing import Any

from tiltyard_server.stores.base import HEAD_BEHIND_JOURNAL, HEAD_UNREADABLE, NUMBER_DIGITS

RedisCommand = tuple[Any, ...]


class Script:
    def __init__(self, body: str, flags: str = "") -> None:
        # With this first line a full or read-only Redis refuses the script before it has written anything.
        self.text = f"#!lua flags={flags}\n{body}"
        self.sha = sha1(self.text.encode(), usedforsecurity=False).hexdigest()


def eval_command(script: Script, keys: Sequence[str], *values: object) -> RedisCommand:
    return "EVALSHA", script.sha, len(keys), *keys, *values


def run_keys(run_id: str) -> tuple[str, str]:
    return f"tiltyard:{{{run_id}}}:journal", f"tiltyard:{{{run_id}}}:notes"


def map_key(name: str) -> str:
    return f"tiltyard:{{{name}}}:shelf"


def sorted_set_key(name: str) -> str:
    return f"tiltyard:{{{name}}}:list"


def mark_key(tag: str) -> str:
    return f"tiltyard:{{{tag}}}:mark"


def channel_key(name: str) -> str:
    return f"tiltyard:{{{name}}}:channel"


def decode_pairs(flat: list[bytes]) -> dict[str, bytes]:
    """Decode a reply in which names and values alternate."""
    return {name.decode(errors="replace"): value for name, value in zip(flat[::2], flat[1::2], strict=True)}


# For each commit: its run's keys; and owner, sequence, receipt, entry, checkpoint, the number of
# notes, and their names and values. Returns each commit's `CommitResult`. A run whose head is damaged is
# fenced, so that it fails no other commit of the batch.
COMMIT = Script("""
local results, at = {}, 1
for k = 1, #KEYS, 2 do
    local owner, sequence, receipt, entry, checkpoint, notes = unpack(ARGV, at, at + 5)
    local first_note = at + 6
    at = first_note + 2 * notes
    local held = redis.pcall('HMGET', KEYS[k], 'owner', 'sequence', 'r' .. receipt, 'packed')
    local result = 0
    if held.err or held[4] or (held[1] or owner) ~= owner or tonumber(held[2] or 0) ~= sequence - 1 then
        result = 1
    elseif held[3] then
        result = 2
    else
        redis.call('HSET', KEYS[k], 'sequence', sequence, 'e' .. sequence, entry, 'r' .. receipt, sequence)
        if not held[1] then redis.call('HSET', KEYS[k], 'owner', owner) end
        if checkpoint ~= '' then redis.call('HSET', KEYS[k], 'c' .. sequence, checkpoint) end
        if at > first_note then redis.call('HSET', KEYS[k + 1], unpack(ARGV, first_note, at - 1)) end
    end
    results[#results + 1] = result
end
return results
""")

# Returns the head, or nothing if there is no such run, or a text that says how the head is damaged.
HEAD_BODY = f"""
local sequence, owner, packed = unpack(redis.call('HMGET', KEYS[1], 'sequence', 'owner', 'packed'))
local notes = redis.call('HGETALL', KEYS[2])
if not (sequence or owner or packed or notes[1] or redis.call('HGET', KEYS[1], 'e1')) then return false end
if not (owner and sequence and sequence:match('^[1-9]%d*$')) then return '{HEAD_UNREADABLE}' end
if redis.call('HGET', KEYS[1], 'e' .. (sequence + 1)) then return '{HEAD_BEHIND_JOURNAL}' end
if ARGV[1] and owner:sub(1, #ARGV[2]) == ARGV[2] then
    owner = ARGV[1]
    redis.call('HSET', KEYS[1], 'owner', owner)
end
return {{sequence, notes, owner, packed or ''}}
"""
HEAD = Script(HEAD_BODY, "no-writes")
# Takes the new owner, and the prefix that the present owner must have.
TAKE = Script(HEAD_BODY, "allow-oom")

# Takes the owner, sequence and packed name that the journal must have, and then its new fields and values.
# A new hash takes less memory than one that has shrunk.
REWRITE_BODY = """
local owner, sequence, packed = unpack(redis.call('HMGET', KEYS[1], 'owner', 'sequence', 'packed'))
if owner ~= ARGV[1] or sequence ~= ARGV[2] or (packed or '') ~= ARGV[3] then return 0 end
redis.call('UNLINK', KEYS[1])
redis.call('HSET', KEYS[1], 'owner', owner, 'sequence', sequence)
for at = 4, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1]) end
return 1
"""
PACK = Script(REWRITE_BODY, "allow-oom")
UNPACK = Script(REWRITE_BODY)

# Writes a field of the last key. ARGV[1] is HSET or HSETNX. For a note, ARGV[4] is the owner's prefix.
PUT = Script("""
if #KEYS > 1 then
    local owner = redis.call('HGET', KEYS[1], 'owner')
    if not owner or owner:sub(1, #ARGV[4]) ~= ARGV[4] then return false end
end
redis.call(ARGV[1], KEYS[#KEYS], ARGV[2], ARGV[3])
return redis.call('HGET', KEYS[#KEYS], ARGV[2])
""")

# Takes a field, its new value, and the value that it must have, if any.
COMPARE_AND_SET = Script("""
if redis.call('HGET', KEYS[1], ARGV[1]) ~= (ARGV[3] or false) then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return 1
""")

# Takes the texts to number.
APPEND = Script(f"""
local last = redis.call('ZRANGE', KEYS[1], -1, -1)[1] or '0'
local number = tonumber(last:sub(1, {NUMBER_DIGITS}))
for index, text in ipairs(ARGV) do
    redis.call('ZADD', KEYS[1], 0, string.format('%0{NUMBER_DIGITS}d ', number + index) .. text)
end
""")

# Takes the bound. It does what ZREMRANGEBYLEX does, which an operator's ACL may not allow.
REMOVE_BEFORE = Script(
    """
for _, member in ipairs(redis.call('ZRANGE', KEYS[1], '-', '(' .. ARGV[1], 'BYLEX')) do
    redis.call('ZREM', KEYS[1], member)
end
""",
    "allow-oom",
)

# Takes a node, milliseconds, and whether the lease is new. Only Redis's clock is read.
LEASE = Script(
    """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if ARGV[3] == '1' or tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) > now then
    redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
end
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
return redis.call('ZRANGE', KEYS[1], 0, -1)
""",
    "allow-oom",
)

# A dummy write. WAIT covers only a connection's own writes, so after this one it also covers its reads.
MARK = Script("return redis.call('SET', KEYS[1], '', 'PX', 1000)", "allow-oom")

# Takes commands, each as one line, and returns those that the user's ACL refuses.
FIND_DENIED = Script(
    """
local denied = {}
for _, line in ipairs(ARGV) do
    local words = {}
    for word in line:gmatch('%S+') do words[#words + 1] = word end
    if not redis.acl_check_cmd(unpack(words)) then denied[#denied + 1] = line end
end
return denied
""",
    "no-writes",
)

SCRIPTS = (
    *(COMMIT, HEAD, TAKE, PACK, UNPACK, PUT),
    *(COMPARE_AND_SET, APPEND, REMOVE_BEFORE, LEASE, MARK, FIND_DENIED),
)
