"""What the OpenAPI document says of each route. A test fails for a route that is missing here."""

from typing import Any, Literal, NamedTuple

from tiltyard_engine.replays import Replay
from tiltyard_engine.saves import Save
from tiltyard_protocol import bodies, history, responses
from tiltyard_protocol.history import Page, PageQuery, SequenceQuery
from tiltyard_protocol.messages import Command, PassSettings, Resolution, Snapshot, WireStruct
from tiltyard_protocol.patch import Json


class Description(NamedTuple):
    summary: str
    answer: Any = Json
    body: Any = None
    query: Any = None
    status: int = 200
    needs: Literal["nobody", "token", "admin", "admin if needed", "token or admin"] = "token"
    media_type: str = "application/json"
    # What a 202 holds, which means "send the same request again".
    unfinished: Any = None


class _OfContent(WireStruct):
    pack: str | None = None
    revision: str | None = None


def _creating(summary: str, answer: Any, body: Any) -> Description:
    return Description(summary, answer, body, status=201, needs="admin if needed")


def _public(summary: str, answer: Any = Json, query: Any = None) -> Description:
    return Description(summary, answer, query=query, needs="nobody")


_RUN = "/runs/{runId}"
_COMBAT = "/combats/{combatId}"

# By method and path below /api/v1. A run's description serves the same route of a combat.
DESCRIPTIONS = {
    "GET /livez": _public("Whether this node answers at all"),
    "GET /healthz": _public("Whether this node can commit"),
    "GET /openapi.json": _public("This document"),
    "GET /schemas/socket.json": _public("The JSON Schema of the socket's messages"),
    "GET /schemas/save.json": _public("The JSON Schema of a save"),
    "POST /runs": _creating("Create a run of a mode", bodies.CreatedRun, bodies.NewRun),
    "POST /combats": _creating("Create and start one encounter", bodies.CreatedCombat, bodies.NewCombat),
    "POST /runs/import": _creating("Create a run from a save", history.DerivedRun, Save),
    "GET /lobby": _public("The public combats that are not over", bodies.LobbyPage, bodies.ListQuery),
    "POST /matches": Description(
        "Find opponents",
        bodies.Match,
        bodies.MatchRequest,
        needs="admin if needed",
        unfinished=bodies.StillWaiting,
    ),
    "GET /runs": Description("List the runs", bodies.RunList, query=bodies.ListQuery, needs="admin"),
    f"DELETE {_RUN}": Description("Delete a run", bodies.DeletedRun, needs="admin"),
    f"POST {_RUN}/revocations": Description(
        "Replace a token", bodies.ReissuedToken, bodies.Revocation, needs="token or admin"
    ),
    f"POST {_RUN}/seats": Description("Claim a seat", bodies.ClaimedSeat, bodies.Claim, needs="nobody"),
    f"POST {_RUN}/bots": Description(
        "Have the server's bot take an invite's seat",
        bodies.SeatedBot,
        bodies.BotRequest,
        needs="admin if needed",
    ),
    f"POST {_RUN}/commands": Description("Send a command", Resolution, Command),
    f"PUT {_RUN}/pass-settings": Description("Say when to pass for this seat", PassSettings, PassSettings),
    f"GET {_RUN}": Description("The holder's view", Snapshot),
    f"GET {_RUN}/encounters/current": Description("The holder's view, once a combat has begun", Snapshot),
    f"GET {_RUN}/legal-actions": Description("What the seat can do, with previews", responses.LegalActions),
    f"POST {_RUN}/preview": Description("What an action would do", responses.ActionPreview, bodies.Action),
    f"GET {_COMBAT}/cards/evaluations": Description("Evaluate each card in hand", responses.CardEvaluations),
    f"GET {_COMBAT}/cards/{{cardInstanceId}}/evaluation": Description(
        "Evaluate one card in hand", responses.CardEvaluation
    ),
    f"GET {_RUN}/history": Description("The resolutions so far", Page[Resolution], query=PageQuery),
    f"GET {_RUN}/journal": Description("The commands so far", Page[history.JournalItem], query=PageQuery),
    f"GET {_RUN}/timeline": Description("The points in time", Page[history.TimelineItem], query=PageQuery),
    f"GET {_RUN}/timeline/{{sequence}}/state": Description("The holder's view at a sequence", Snapshot),
    f"POST {_RUN}/timeline/{{sequence}}/branches": Description(
        "Create a run from a sequence", history.DerivedRun, status=201
    ),
    f"GET {_RUN}/resolutions/{{commandId}}": Description(
        "A command's resolution, with its traces", history.StoredResolution, query=SequenceQuery
    ),
    f"GET {_RUN}/provenance": Description("The run's origin, and its seed's commitment", history.Provenance),
    f"POST {_RUN}/compare": Description(
        "Compare with another run", history.Comparison, history.CompareRequest
    ),
    f"POST {_RUN}/verify": Description("Execute the journal again", history.Verification),
    f"GET {_RUN}/replay": Description(
        "Export a replay; its options are top-level", Replay, query=SequenceQuery
    ),
    f"GET {_RUN}/save": Description("Export a save", Save, query=SequenceQuery),
    "GET /content": _public("The current packs", bodies.PackList, _OfContent),
    "GET /content/{kind}": _public("The definitions of a kind", responses.Definitions, _OfContent),
    "GET /content/{kind}/{id}": _public("One definition", query=_OfContent),
    "GET /content/revisions/{revision}": Description(
        "A whole pack; its scenarios only with the admin key", needs="admin if needed"
    ),
    "POST /content/reload": Description("Read the content folders", bodies.PackList, needs="admin"),
    "POST /content/publish": Description("Publish packs", bodies.PackList, bodies.Publication, needs="admin"),
}


def description_key(method: str, path: str) -> str:
    """A combat's route that is not described on its own is described as the run's."""
    key = f"{method} {path.removeprefix('/api/v1')}"
    return key if key in DESCRIPTIONS else key.replace(_COMBAT, _RUN)
