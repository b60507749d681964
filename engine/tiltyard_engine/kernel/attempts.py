"""Things that are about to happen, and the rules with `before` that may cancel or amend them.

An attempt that no rule acts on is finished at once. When a rule does act, the effect is interrupted: the rule
runs first, and the effect's later attempts wait in a queue. What the effect triggers still runs after it all.
"""

from collections.abc import Iterable, Iterator

from tiltyard_engine.kernel.events import listening_rules, rule_scope
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.rows import Attempt, Interruption, Scope, replace
from tiltyard_engine.model.rules import AttemptHandler, before_key
from tiltyard_protocol.patch import Json

# The events that a rule can act before, each with the fields that `AMEND` can change.
AMENDABLE: dict[str, tuple[str, ...]] = {
    "damage.taken": ("amount", "target"),
    "healing.received": ("amount", "target"),
    "status.applied": ("stacks", "duration", "target"),
    "card.drawn": (),
    "entity.moved": ("zoneId",),
    "action.resolved": ("targets",),
}
# The fields that such an event has only then.
EARLY_FIELDS = {"status.applied": ("duration", "target", "tags")}
# An attempt with this variable follows up on those about that entity. It gets `CANCELLED` if one of them is.
FOLLOWS = "$follows"
CANCELLED = "$cancelled"

ENGINE_HANDLERS: dict[str, AttemptHandler] = {}


def engine_handler(name: str, handler: AttemptHandler) -> str:
    """Stored states hold the name."""
    ENGINE_HANDLERS[name] = handler
    return name


def start(tx: Transaction, handler: str, scope: Scope) -> None:
    """The caller must not use `scope` again."""
    _start(tx, Attempt(handler, scope))


def is_interrupted(tx: Transaction) -> bool:
    """Whether an attempt of the running effect waits for a rule, whose task is then the first."""
    return len(tx.just_scheduled) > 1 and tx.just_scheduled[1][0] == RESUME_BLOCK


def _start(tx: Transaction, attempt: Attempt) -> None:
    tx.charge(STEP_WORK + len(attempt.scope))
    if is_interrupted(tx):
        waiting = tx.interruptions[-1]
        tx.charge(len(waiting.queue))
        tx.interruptions[-1] = replace(waiting, queue=(*waiting.queue, attempt))
    elif prepared := _prepared(tx, attempt):
        _go_on(tx, Interruption(prepared))


def _prepared(tx: Transaction, attempt: Attempt) -> Attempt | None:
    prepare = tx.rules.attempt_handlers[attempt.handler].prepare
    return prepare(tx, attempt) if prepare else attempt


def _go_on(tx: Transaction, state: Interruption) -> None:
    handler = tx.rules.attempt_handlers[state.attempt.handler]
    if state.is_cancelled:
        if handler.on_cancel:
            handler.on_cancel(tx, state.attempt)
    elif not _interrupt(tx, state):
        handler.finish(tx, state.attempt)


def _interrupt(tx: Transaction, state: Interruption) -> bool:
    """Start the next rule that fires, if there is one."""
    event = state.attempt.event
    if not event or (key := before_key(event["name"])) not in tx.listeners:
        return False
    # A rule that is running does not act on what its own effects cause.
    done = {*state.acted, *state.passed, *[outer.acted[-1] for outer in tx.interruptions]}
    tx.charge(SCAN_WORK * len(done))
    passed = list(state.passed)
    for trigger, holder in listening_rules(tx, key, event):
        if (rule := (holder, trigger.block)) in done:
            continue
        tx.spend_steps(1)
        scope, is_skipped = rule_scope(tx, holder, event), tx.rules.blocks[trigger.block][0]
        if is_skipped(tx, scope):
            passed.append(rule)
            continue
        tx.interruptions.append(
            replace(state, acted=(*state.acted, rule), passed=tuple(passed), held=len(tx.just_scheduled))
        )
        tx.just_scheduled[:0] = [(trigger.block, 1, scope), (RESUME_BLOCK, 0, {})]
        return True
    return False


def _resume(tx: Transaction, scope: Scope) -> None:
    state = tx.interruptions.pop()
    tx.just_scheduled += [tx.agenda.pop() for _ in range(state.held)]
    _go_on(tx, replace(state, queue=()))
    event = state.attempt.event
    for later in state.queue:
        if state.is_cancelled and later.scope.get(FOLLOWS) in (event["entity"], event["actor"]):
            later = replace(later, scope={**later.scope, CANCELLED: True})
        _start(tx, later)


def cancel(tx: Transaction) -> None:
    """Cancel what the running rule has interrupted. A state that was guessed from a view has nothing."""
    if tx.interruptions and tx.rules.attempt_handlers[tx.interruptions[-1].attempt.handler].can_be_cancelled:
        tx.interruptions[-1] = replace(tx.interruptions[-1], is_cancelled=True)


def amend(tx: Transaction, fields: Json) -> None:
    """Change what the running rule has interrupted. For a new target, it is prepared and heard anew."""
    if not tx.interruptions:
        return
    state = tx.interruptions[-1]
    attempt: Attempt | None = state.attempt
    if fields.get("target", state.attempt.scope.get("target")) != state.attempt.scope.get("target"):
        attempt = _prepared(
            tx, replace(state.attempt, scope=state.attempt.scope | {"target": fields["target"]})
        )
        state = replace(state, passed=())
    tx.interruptions[-1] = (
        replace(state, attempt=replace(attempt, event=attempt.event | fields))
        if attempt
        else replace(state, is_cancelled=True)
    )


def waiting_attempts(interruptions: Iterable[Interruption]) -> Iterator[Attempt]:
    for state in interruptions:
        yield from (state.attempt, *state.queue)


RESUME_BLOCK = engine_block("$resume", _resume)
