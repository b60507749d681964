"""`tiltyard replay`: finds the rules for a replay's file, plays it, and explains any difference."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from tiltyard_content.faults import InvalidPack
from tiltyard_content.revisions import decode_pack, revision_id
from tiltyard_content.shipped import shipped_packs
from tiltyard_content.syntax import BadSyntax, duplicate_keys, parse
from tiltyard_engine import Rejection, compile_pack, run_status
from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_engine.replays import (
    IllegalReplayAction,
    PlayedAction,
    Replay,
    play_replay,
    possible_modes,
    read_replay,
    write_replay,
)
from tiltyard_engine.saves import make_save
from tiltyard_protocol.commands import CHANGE_REVISION
from tiltyard_protocol.patch import Json, differences
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.packs.revisions import Revision, from_folders

MAX_LISTED_CHANGES = 20
HASH_DESCRIPTIONS = {"hash": "the view's hash", "stateHash": "the whole state's hash"}


class ReplayFailure(Exception):
    pass


@dataclass
class ReplayCheck:
    file: Path
    replay: Replay
    revision: Revision
    mode_id: str
    # Every revision that was found, by id.
    known: dict[str, Revision]

    @classmethod
    def open(cls, file: Path, content: list[Path]) -> Self:
        """Play on `content` if there is any, else on the replay's own revision, else on a shipped pack."""
        replay = _read_replay_file(file)
        named = [replay.revision, *(a.get("revision") for a in replay.actions if a["t"] == CHANGE_REVISION)]
        beside = [kept for id in dict.fromkeys(map(str, named)) if (kept := _read_revision_beside(file, id))]
        # If the replay names its pack, the other shipped packs need not be read.
        shipped = [folder for folder in shipped_packs() if replay.pack in (None, folder.name)]
        try:
            offered = from_folders(content or shipped)
            others = from_folders(shipped) if content and replay.revision and replay.pack else []
        except Refusal as refusal:
            raise ReplayFailure(f"the content has faults:\n{refusal.message}") from None
        known = {revision.id: revision for revision in (*beside, *offered, *others)}
        if not content and replay.revision in known:
            offered = [known[replay.revision]]
        found = [(revision, mode) for revision in offered for mode in possible_modes(replay, revision.rules)]
        if len(found) > 1:
            modes = ", ".join(mode for _, mode in found)
            raise ReplayFailure(f'it could be of any of the modes {modes}; add "mode" or "encounter"')
        if not found:
            wanted = {"pack": replay.pack, "mode": replay.mode, "encounter": replay.encounter}
            asked = [f"the {kind} {id!r}" for kind, id in wanted.items() if id]
            asked += [f"the option {name!r}" for name in replay.options]
            missing = f"its revision {replay.revision} is missing, and " if replay.revision else ""
            raise ReplayFailure(f"{missing}no pack here has {' with '.join(asked)}; name one with --content")
        return cls(file, replay, *found[0], known)

    def check(self, unpinned: bool) -> str:
        last = None
        for index, last in enumerate(self._play()):
            if self._differing_hashes(last, unpinned):
                raise ReplayFailure(
                    "\n".join([*self._explain_difference(index, last, unpinned), *self._possible_causes()])
                )
        hashed = sum(not HASH_DESCRIPTIONS.keys().isdisjoint(action) for action in self.replay.actions)
        summary = f"{len(self.replay.actions)} actions played, {hashed} with hashes, and none differs."
        if not unpinned and (causes := list(self._pin_mismatches())):
            advice = "Pass --unpinned to accept that, or --rewrite to pin it to what it was played on."
            raise ReplayFailure("\n".join([*causes, summary, advice]))
        return "\n".join([*self._warnings(), f"{summary} {_describe_ending(last)}" if last else summary])

    def rewrite(self) -> str:
        actions = [played.action | played.hashes for played in self._play()]
        pinned = {"pack": self.revision.pack_id, "mode": self.mode_id, "revision": self.revision.id}
        text = write_replay(replace(self.replay, **pinned, engine=ENGINE_VERSION, actions=actions))
        file, note = self.file.resolve(), ""
        written = file.with_name(f"{file.name}.new")
        try:
            if re.search(r"//|/\*", file.read_text(encoding="utf-8-sig")):
                note = f" Its comments are kept in {shutil.copy(file, f'{file}.orig')}."
            written.write_text(text, encoding="utf-8")
            shutil.copymode(file, written)
            written.replace(file)
        except OSError as error:
            raise ReplayFailure(f"cannot write it: {error.strerror}") from None
        summary = f"Wrote the hashes of {len(actions)} actions into {self.file}.{note}"
        return "\n".join([*self._warnings(), summary])

    def _play(self, revision: Revision | None = None) -> Iterator[PlayedAction]:
        rules = {id: known.rules for id, known in self.known.items()}
        try:
            yield from play_replay(self.replay, (revision or self.revision).rules, self.mode_id, rules)
        except IllegalReplayAction as error:
            what = (
                "the run cannot begin"
                if error.index is None
                else f"{self._describe_action(error.index)} is illegal"
            )
            raise ReplayFailure("\n".join([f"{what}: {error.message}", *self._possible_causes()])) from None

    def _differing_hashes(self, played: PlayedAction, unpinned: bool) -> list[str]:
        """Another engine lays its state out otherwise, so only the views can be compared with it."""
        skipped = "stateHash" if unpinned and self.replay.engine not in (None, ENGINE_VERSION) else None
        return [name for name in played.differing if name != skipped]

    def _describe_action(self, index: int) -> str:
        action = {
            key: value for key, value in self.replay.actions[index].items() if key not in HASH_DESCRIPTIONS
        }
        return f"action {index + 1} (actions[{index}]), {_short_json(action)},"

    def _explain_difference(self, index: int, played: PlayedAction, unpinned: bool) -> Iterator[str]:
        yield f"{self._describe_action(index)} differs:"
        for name in self._differing_hashes(played, unpinned):
            reached, recorded_hash = played.hashes[name], played.action[name]
            yield f"  {HASH_DESCRIPTIONS[name]} is {reached}, and the replay has {recorded_hash}"
        if "hash" in played.action and "hash" not in played.differing:
            yield "  The view is the same, so the difference is in what is hidden."
        pinned = self.known.get(self.replay.revision or "", self.revision)
        if pinned.id != self.revision.id:
            with suppress(ReplayFailure):
                recorded = next(islice(self._play(pinned), index, None))
                yield "The state on the replay's revision -> on this one:"
                yield from _list_changes(_whole_state(recorded), _whole_state(played))
                return
        yield "What the action changes in the view now:"
        yield from _list_changes(played.before, played.after)

    def _pin_mismatches(self) -> Iterator[str]:
        """How the revision and the engine differ from those that the replay names."""
        revision, engine = self.replay.revision, self.replay.engine
        if revision and revision != self.revision.id:
            lack = "is not the one given" if revision in self.known else "is missing"
            yield f"the replay's revision {revision} {lack}; it was played on {self.revision.id}."
        if engine not in (None, ENGINE_VERSION):
            yield f"engine version {engine} recorded it, and this is engine version {ENGINE_VERSION}."

    def _possible_causes(self) -> list[str]:
        return [f"Cause: {line}" for line in (*self._pin_mismatches(), *self._unchecked_revisions())]

    def _warnings(self) -> list[str]:
        return [f"Warning: {line}" for line in self._unchecked_revisions()]

    def _unchecked_revisions(self) -> Iterator[str]:
        for id, revision in self.known.items():
            if revision_id(revision.data) != id:
                yield (
                    f"{id}.json has no scenarios, so it cannot be checked against its id; "
                    "download it with the admin key."
                )


def _read_replay_file(file: Path) -> Replay:
    try:
        text = file.read_text(encoding="utf-8-sig")
        document = parse(text)
        for fault in duplicate_keys(text):
            raise ReplayFailure(str(fault))
        return read_replay(document)
    except OSError as error:
        raise ReplayFailure(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ReplayFailure("it is not UTF-8") from None
    except (BadSyntax, Rejection) as error:
        raise ReplayFailure(f"not a replay: {error}") from None


def _read_revision_beside(file: Path, id: str) -> Revision | None:
    """The revision in the file ID.json in the replay's folder, if there is one."""
    path = file.with_name(f"{id}.json") if re.fullmatch("[0-9a-f]{64}", id) else None
    if not (path and path.is_file()):
        return None
    try:
        data = path.read_bytes()
        pack = decode_pack(data)
        # The id covers the scenarios, which a server leaves out of a download without the admin key.
        if revision_id(data) != id and pack.scenarios:
            raise ReplayFailure(f"{path} is not that revision, byte for byte")
        return Revision(id, compile_pack(pack), data)
    except (OSError, msgspec.DecodeError, InvalidPack) as error:
        raise ReplayFailure(f"cannot read the revision {path}: {error}") from None


def _whole_state(played: PlayedAction) -> Json:
    save = msgspec.to_builtins(make_save(played.position.rules, "0" * 64, played.position.state))
    return {key: value for key, value in save.items() if key != "checksum"}


def _list_changes(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    found = list(differences(before, after))
    for path, old, new in found[:MAX_LISTED_CHANGES]:
        yield f"  {'.'.join(path)}: {_short_json(old)} -> {_short_json(new)}"
    if len(found) > MAX_LISTED_CHANGES:
        yield f"  and {len(found) - MAX_LISTED_CHANGES} more"


def _short_json(value: Any) -> str:
    text = "nothing" if value is None else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return text if len(text) <= 160 else f"{text[:157]}..."


def _describe_ending(last: PlayedAction) -> str:
    outcome = run_status(last.position.state).run_outcome
    return f"The last hash is {last.hashes['hash']}; " + (
        f"the run ended: {_short_json(outcome)}" if outcome else "the run goes on."
    )
