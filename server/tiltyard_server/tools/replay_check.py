"""Finds the rules for a replay's file, plays it, and says what went wrong."""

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
    PlayedAction,
    Replay,
    Unplayable,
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

_MOST_LINES = 20
_HASHES = {"hash": "the view's hash", "stateHash": "the whole state's hash"}


class Failure(Exception):
    pass


@dataclass
class Replaying:
    file: Path
    replay: Replay
    revision: Revision
    mode_id: str
    # Every revision that was found, by id.
    known: dict[str, Revision]

    @classmethod
    def open(cls, file: Path, content: list[Path]) -> Self:
        """Play on `content` if there is any, else on the replay's own revision, else on a shipped pack."""
        replay = _read(file)
        named = [replay.revision, *(a.get("revision") for a in replay.actions if a["t"] == CHANGE_REVISION)]
        beside = [kept for id in dict.fromkeys(map(str, named)) if (kept := _beside(file, id))]
        # Only the pack of that name, to spare reading the others.
        shipped = [folder for folder in shipped_packs() if replay.pack in (None, folder.name)]
        try:
            offered = from_folders(content or shipped)
            others = from_folders(shipped) if content and replay.revision and replay.pack else []
        except Refusal as refusal:
            raise Failure(f"the content has faults:\n{refusal.message}") from None
        known = {revision.id: revision for revision in (*beside, *offered, *others)}
        if not content and replay.revision in known:
            offered = [known[replay.revision]]
        found = [(revision, mode) for revision in offered for mode in possible_modes(replay, revision.rules)]
        if len(found) > 1:
            modes = ", ".join(mode for _, mode in found)
            raise Failure(f'it could be of any of the modes {modes}; add "mode" or "encounter"')
        if not found:
            wanted = {"pack": replay.pack, "mode": replay.mode, "encounter": replay.encounter}
            asked = [f"the {kind} {id!r}" for kind, id in wanted.items() if id]
            asked += [f"the option {name!r}" for name in replay.options]
            missing = f"its revision {replay.revision} is missing, and " if replay.revision else ""
            raise Failure(f"{missing}no pack here has {' with '.join(asked)}; name one with --content")
        return cls(file, replay, *found[0], known)

    def check(self, unpinned: bool) -> str:
        last = None
        for index, last in enumerate(self._play()):
            if self._differing(last, unpinned):
                raise Failure("\n".join([*self._difference(index, last, unpinned), *self._causes("Cause: ")]))
        hashed = sum(not _HASHES.keys().isdisjoint(action) for action in self.replay.actions)
        summary = f"{len(self.replay.actions)} actions played, {hashed} with hashes, and none differs."
        if not unpinned and (causes := list(self._causes(""))):
            advice = "Pass --unpinned to accept that, or --rewrite to pin it to what it was played on."
            raise Failure("\n".join([*causes, summary, advice]))
        return f"{summary} {_ending(last)}" if last else summary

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
            raise Failure(f"cannot write it: {error.strerror}") from None
        return f"Wrote the hashes of {len(actions)} actions into {self.file}.{note}"

    def _play(self, revision: Revision | None = None) -> Iterator[PlayedAction]:
        rules = {id: known.rules for id, known in self.known.items()}
        try:
            yield from play_replay(self.replay, (revision or self.revision).rules, self.mode_id, rules)
        except Unplayable as error:
            what = "the run cannot begin" if error.index is None else f"{self._name(error.index)} is illegal"
            raise Failure("\n".join([f"{what}: {error.message}", *self._causes("Cause: ")])) from None

    def _differing(self, played: PlayedAction, unpinned: bool) -> list[str]:
        """Another engine lays its state out otherwise, so only the views can be compared with it."""
        skipped = "stateHash" if unpinned and self.replay.engine not in (None, ENGINE_VERSION) else None
        return [name for name in played.differing if name != skipped]

    def _name(self, index: int) -> str:
        action = {key: value for key, value in self.replay.actions[index].items() if key not in _HASHES}
        return f"action {index + 1} (actions[{index}]), {_text(action)},"

    def _difference(self, index: int, played: PlayedAction, unpinned: bool) -> Iterator[str]:
        yield f"{self._name(index)} differs:"
        for name in self._differing(played, unpinned):
            yield f"  {_HASHES[name]} is {played.hashes[name]}, and the replay has {played.action[name]}"
        if "hash" in played.action and "hash" not in played.differing:
            yield "  The view is the same, so the difference is in what is hidden."
        pinned = self.known.get(self.replay.revision or "", self.revision)
        if pinned.id != self.revision.id:
            with suppress(Failure):
                recorded = next(islice(self._play(pinned), index, None))
                yield "The state on the replay's revision -> on this one:"
                yield from _changes(_rows(recorded), _rows(played))
                return
        yield "What the action changes in the view now:"
        yield from _changes(played.before, played.after)

    def _causes(self, prefix: str) -> Iterator[str]:
        revision, engine = self.replay.revision, self.replay.engine
        if revision and revision != self.revision.id:
            lack = "is not the one given" if revision in self.known else "is missing"
            yield f"{prefix}the replay's revision {revision} {lack}; it was played on {self.revision.id}."
        if prefix and self.revision.data and revision_id(self.revision.data) != self.revision.id:
            yield (
                f"{prefix}{self.revision.id}.json has no scenarios, so it cannot be checked against its id; "
                "download it with the admin key."
            )
        if engine not in (None, ENGINE_VERSION):
            yield f"{prefix}engine version {engine} recorded it, and this is engine version {ENGINE_VERSION}."


def _read(file: Path) -> Replay:
    try:
        text = file.read_text(encoding="utf-8-sig")
        document = parse(text)
        for fault in duplicate_keys(text):
            raise Failure(str(fault))
        return read_replay(document)
    except OSError as error:
        raise Failure(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Failure("it is not UTF-8") from None
    except (BadSyntax, Rejection) as error:
        raise Failure(f"not a replay: {error}") from None


def _beside(file: Path, id: str) -> Revision | None:
    """The revision that is kept as ID.json in the replay's folder."""
    path = file.with_name(f"{id}.json") if re.fullmatch("[0-9a-f]{64}", id) else None
    if not (path and path.is_file()):
        return None
    try:
        data = path.read_bytes()
        pack = decode_pack(data)
        # Without the admin key a server leaves the scenarios out, and the id covers them.
        if revision_id(data) != id and pack.scenarios:
            raise Failure(f"{path} is not that revision, byte for byte")
        return Revision(id, compile_pack(pack), data)
    except (OSError, msgspec.DecodeError, InvalidPack) as error:
        raise Failure(f"cannot read the revision {path}: {error}") from None


def _rows(played: PlayedAction) -> Json:
    save = msgspec.to_builtins(make_save(played.position.rules, "0" * 64, played.position.state))
    return {key: value for key, value in save.items() if key != "checksum"}


def _changes(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    found = list(differences(before, after))
    for path, old, new in found[:_MOST_LINES]:
        yield f"  {'.'.join(path)}: {_text(old)} -> {_text(new)}"
    if len(found) > _MOST_LINES:
        yield f"  and {len(found) - _MOST_LINES} more"


def _text(value: Any) -> str:
    text = "nothing" if value is None else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return text if len(text) <= 160 else f"{text[:157]}..."


def _ending(last: PlayedAction) -> str:
    outcome = run_status(last.position.state).run_outcome
    return f"The last hash is {last.hashes['hash']}; " + (
        f"the run ended: {_text(outcome)}" if outcome else "the run goes on."
    )
