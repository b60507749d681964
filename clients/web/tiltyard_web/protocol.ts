// Generated from `tiltyard_protocol` by `python -m tests.codegen.renew`. Do not edit it.

export type ClientMessage = Hello | Command | PassSettings | Signal | Heartbeat;
export type EngineFrame =
  | EntitiesMoved
  | EntityDestroyed
  | CombatOrRunEnded
  | RunStarted
  | CombatStarted
  | RoundStarted
  | PhaseStarted
  | ActorEvent
  | ActionTaken
  | ActionFizzled
  | StatChanged
  | CardsRevealed
  | CommanderChanged
  | ResourceChanged
  | StatusChanged
  | EntitiesCreated
  | EntityAltered
  | ZoneShuffled
  | RuleTriggered
  | IntentPublished
  | ActorCameOrFell
  | PendingActionChanged
  | PendingActionEvent
  | SeatExpired
  | ControllerChanged
  | NodeReached
  | OffersMade
  | OfferTaken
  | SupportChanged
  | MarkerFrame;
export type ErrorCode =
  | "ambiguous"
  | "busy"
  | "conflict"
  | "content_fault"
  | "damaged"
  | "forbidden"
  | "illegal"
  | "internal"
  | "invalid_content"
  | "malformed"
  | "not_found"
  | "stale"
  | "too_large"
  | "unauthorized"
  | "unavailable";
export type ServerMessage = Snapshot | Resolution | Rejected | PassSettings | Presence | Signal | Heartbeat;

/**
 * Every type of this file, by name.
 */
export interface Protocol {
  AbsentSeatPayload: AbsentSeatPayload;
  ActionFizzled: ActionFizzled;
  ActionTaken: ActionTaken;
  ActorCameOrFell: ActorCameOrFell;
  ActorEvent: ActorEvent;
  ActorPayload: ActorPayload;
  AddCardPayload: AddCardPayload;
  BucketTrace: BucketTrace;
  CalculationTrace: CalculationTrace;
  CardsRevealed: CardsRevealed;
  ChangeRevisionPayload: ChangeRevisionPayload;
  ChoiceView: ChoiceView;
  Choose: Choose;
  ChoosePayload: ChoosePayload;
  ChooserView: ChooserView;
  ClaimedSeat: ClaimedSeat;
  ClientMessage: ClientMessage;
  ClockReading: ClockReading;
  CombatOrRunEnded: CombatOrRunEnded;
  CombatStarted: CombatStarted;
  Command: Command;
  CommanderChanged: CommanderChanged;
  ContributionTrace: ContributionTrace;
  ControllerChanged: ControllerChanged;
  CreatedCombat: CreatedCombat;
  CreatedRun: CreatedRun;
  DeckItemView: DeckItemView;
  DerivedRun: DerivedRun;
  EngineFrame: EngineFrame;
  EnterNodePayload: EnterNodePayload;
  EntitiesCreated: EntitiesCreated;
  EntitiesMoved: EntitiesMoved;
  EntityAltered: EntityAltered;
  EntityDestroyed: EntityDestroyed;
  EntityView: EntityView;
  ErrorCode: ErrorCode;
  Event: Event;
  EventPage: EventPage;
  EventQuery: EventQuery;
  ExecuteActionPayload: ExecuteActionPayload;
  FlowView: FlowView;
  Frame: Frame;
  Heartbeat: Heartbeat;
  Hello: Hello;
  Hit: Hit;
  IntentForecast: IntentForecast;
  IntentPublished: IntentPublished;
  IntentView: IntentView;
  LegalAction: LegalAction;
  LiveNumber: LiveNumber;
  LoadoutVerdict: LoadoutVerdict;
  LoadoutView: LoadoutView;
  LobbyPage: LobbyPage;
  MarkerFrame: MarkerFrame;
  Match: Match;
  MatchRequest: MatchRequest;
  MutationTrace: MutationTrace;
  NewCombat: NewCombat;
  NewRun: NewRun;
  NodeReached: NodeReached;
  Numbers: Numbers;
  NumbersAtSequence: NumbersAtSequence;
  OfferTaken: OfferTaken;
  OffersMade: OffersMade;
  Origin: Origin;
  Outcome: Outcome;
  PackSummary: PackSummary;
  Part: Part;
  PassSettings: PassSettings;
  Payloads: Payloads;
  PendingActionChanged: PendingActionChanged;
  PendingActionEvent: PendingActionEvent;
  PhaseStarted: PhaseStarted;
  PlayCardPayload: PlayCardPayload;
  PoolView: PoolView;
  Presence: Presence;
  Preview: Preview;
  Prompt: Prompt;
  PublicCombat: PublicCombat;
  Rejected: Rejected;
  Resolution: Resolution;
  ResourceChanged: ResourceChanged;
  RevisionSummary: RevisionSummary;
  RoundStarted: RoundStarted;
  RuleTriggered: RuleTriggered;
  RunList: RunList;
  RunQuery: RunQuery;
  RunStarted: RunStarted;
  RunSummary: RunSummary;
  RunView: RunView;
  SeatDetails: SeatDetails;
  SeatExpired: SeatExpired;
  SeatRequest: SeatRequest;
  SeatSummary: SeatSummary;
  ServerMessage: ServerMessage;
  SetResourcePayload: SetResourcePayload;
  Signal: Signal;
  Snapshot: Snapshot;
  StartEncounterPayload: StartEncounterPayload;
  StatChanged: StatChanged;
  StatusChanged: StatusChanged;
  SupportChanged: SupportChanged;
  TakeOfferPayload: TakeOfferPayload;
  TeamMemberView: TeamMemberView;
  TurnForecast: TurnForecast;
  View: View;
  ZoneShuffled: ZoneShuffled;
  ZoneView: ZoneView;
  Json: Json;
}
/**
 * `seatId` is needed if several seats are absent.
 */
export interface AbsentSeatPayload {
  actorId?: string;
  seatId?: string;
}
export interface ActionFizzled {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  reason: string;
  tags?: string[];
  type: "action.fizzled";
}
export interface MutationTrace {
  after: number;
  before: number;
  field: string;
  mutationId: string;
  operation: string;
  resourceId: string;
  value: number;
}
export interface CalculationTrace {
  base: number;
  buckets: BucketTrace[];
  contributions: ContributionTrace[];
  pipelineId: string;
  value: number;
}
export interface BucketTrace {
  bucket: string;
  operation: string;
  value: number;
}
export interface ContributionTrace {
  bucket: string;
  effectiveValue: number;
  entityId: string;
  sourceId: string;
  sourceKind: string;
  value: number;
}
export interface Json {
  [k: string]: any;
}
/**
 * Of a card that is played face down, others get only `actorId` and `faceDown`.
 */
export interface ActionTaken {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  definitionId?: string;
  effectSteps?: string[];
  entityId?: string;
  faceDown?: true;
  patch?: Json;
  pickedIds?: string[];
  tags?: string[];
  targetIds?: string[];
  type: "action.performed" | "action.taken" | "card.played";
}
export interface ActorCameOrFell {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  sourceId: string;
  tags?: string[];
  type: "actor.defeated" | "actor.revived" | "actor.spawned";
}
export interface ActorEvent {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type:
    | "action.committed"
    | "actor.dismissed"
    | "actor.removed"
    | "choice.made"
    | "choice.opened"
    | "combat.priority.passed"
    | "field.entered"
    | "field.left"
    | "node.left"
    | "sandbox.edited"
    | "seat.conceded"
    | "seat.ready"
    | "turn.granted"
    | "turn.started";
}
/**
 * `actorId` is needed only for the action of a unit.
 */
export interface ActorPayload {
  actorId?: string;
}
export interface AddCardPayload {
  actorId?: string;
  cardId: string;
  holderId?: string;
  upgrade?: number;
  zoneId?: string;
}
export interface CardsRevealed {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  cards: EntityView[];
  effectSteps?: string[];
  ids?: string[];
  patch?: Json;
  tags?: string[];
  type: "card.revealed";
}
export interface EntityView {
  alive?: boolean;
  appliedBy?: string;
  arrivedTurn?: number;
  attributes?: Json;
  cardId?: string;
  column?: number;
  commanderId?: string;
  controller?: "AI" | "Player";
  definitionId: string;
  formerSideId?: string;
  intent?: IntentView;
  isHidden?: true;
  isTemporary?: true;
  kind: string;
  lastAction?: string;
  lifetime?: "Run";
  onField?: false;
  pending?: Json;
  policyId?: string;
  resources?: {
    [k: string]: PoolView;
  };
  row?: number;
  seat?: boolean;
  sideId?: string;
  stats?: {
    [k: string]: number;
  };
  tags?: string[];
  takesTurns?: boolean;
  unitIds?: string[];
  upgrade?: number;
  uses?: {
    [k: string]: any[];
  };
  zone: string;
}
export interface IntentView {
  actionId: string;
  targetIds: string[];
}
export interface PoolView {
  current: number;
  maximum: number;
  minimum: number;
}
export interface ChangeRevisionPayload {
  actorId?: string;
  revision: string;
}
export interface ChoiceView {
  actorId: string;
  max: number;
  min: number;
  options: any[];
  text: string;
  then: any[][];
}
/**
 * Set `payload[field]` to a list of `min` to `max` distinct options.
 */
export interface Choose {
  field: string;
  max: number;
  min: number;
  options: any[];
}
export interface ChoosePayload {
  actorId?: string;
  chosen?: any[];
}
export interface ChooserView {
  answered: boolean;
}
export interface ClaimedSeat {
  seatId: string;
  token: string;
}
export interface Hello {
  kind: "hello";
  token: string;
  after?: number;
  details?: boolean;
  numbers?: boolean;
}
export interface Command {
  kind: "command";
  commandId: string;
  expectedSequence: number;
  expectedStep: number;
  type: string;
  payload?: Json;
}
/**
 * When the server passes priority for a seat. The seat sends it, and gets it back at each change.
 */
export interface PassSettings {
  kind: "passSettings";
  whenNoResponse?: boolean;
  untilEndOfTurn?: boolean;
}
/**
 * One of the mode's `signals`. A seat sends it, and the others get it with that seat's id.
 */
export interface Signal {
  kind: "signal";
  name: string;
  seatId?: string;
}
export interface Heartbeat {
  kind: "heartbeat";
}
/**
 * The times are those at which the message was sent. What has no limit is left out.
 */
export interface ClockReading {
  bankMilliseconds?: number;
  graceMilliseconds?: number;
  millisecondsLeft?: number;
  running?: "turn" | "window";
}
export interface CombatOrRunEnded {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  losers: string[];
  patch?: Json;
  reason: string;
  tags?: string[];
  type: "combat.ended" | "run.ended";
  winners: string[];
}
export interface CombatStarted {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  encounterId: string;
  patch?: Json;
  tags?: string[];
  type: "combat.started";
}
export interface CommanderChanged {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  commanderId: string;
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: "actor.commander_changed";
}
export interface ControllerChanged {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  controller: "AI" | "Player";
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: "seat.controller_changed";
}
export interface CreatedCombat {
  runId: string;
  combatId: string;
  invites: {
    [k: string]: string;
  };
  spectatorToken: string;
  token?: string;
  tokens?: {
    [k: string]: string;
  };
}
export interface CreatedRun {
  runId: string;
  ownerToken: string;
  spectatorToken: string;
  sequence: number;
  step: number;
  combatId?: string;
  invites?: {
    [k: string]: string;
  };
  token?: string;
  tokens?: {
    [k: string]: string;
  };
}
export interface DeckItemView {
  cardId: string;
  count: number;
  upgrade?: number;
}
/**
 * A branch or an import. `token` is for the seat that asked for the branch.
 */
export interface DerivedRun {
  runId: string;
  ownerToken: string;
  spectatorToken: string;
  sequence: number;
  step: number;
  combatId?: string;
  invites?: {
    [k: string]: string;
  };
  token?: string;
  tokens?: {
    [k: string]: string;
  };
  origin: Origin;
}
/**
 * The state that a run began from, where that was not its mode's own start.
 */
export interface Origin {
  kind: "branch" | "import";
  runId?: string;
  sequence?: number;
}
export interface EntitiesMoved {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  count: number;
  effectSteps?: string[];
  from: string;
  ids?: string[];
  patch?: Json;
  previousIds?: string[];
  tags?: string[];
  to: string;
  type: "card.discarded" | "card.drawn" | "card.exhausted" | "entity.moved";
}
export interface EntityDestroyed {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  entityId?: string;
  from: string;
  patch?: Json;
  tags?: string[];
  type: "entity.destroyed";
}
export interface RunStarted {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  modeId: string;
  patch?: Json;
  tags?: string[];
  type: "run.started";
}
export interface RoundStarted {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  round: number;
  tags?: string[];
  type: "round.started";
}
export interface PhaseStarted {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  phaseId: string;
  tags?: string[];
  type: "phase.started";
}
export interface StatChanged {
  after: number;
  applications?: MutationTrace[];
  before: number;
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  statId: string;
  tags?: string[];
  targetId?: string;
  type: "stat.changed";
}
export interface ResourceChanged {
  after: number;
  applications?: MutationTrace[];
  before: number;
  calculations?: CalculationTrace[];
  causeId?: string;
  effectSteps?: string[];
  field?: string;
  patch?: Json;
  reason: string;
  resourceId: string;
  sourceId?: string;
  tags?: string[];
  targetId?: string;
  type: "resource.changed";
}
export interface StatusChanged {
  after: number;
  applications?: MutationTrace[];
  before: number;
  calculations?: CalculationTrace[];
  causeId?: string;
  effectSteps?: string[];
  entityId?: string;
  patch?: Json;
  sourceId?: string;
  statusId: string;
  tags?: string[];
  targetId?: string;
  type: "status.applied" | "status.changed" | "status.removed";
}
export interface EntitiesCreated {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  count: number;
  effectSteps?: string[];
  ids?: string[];
  patch?: Json;
  tags?: string[];
  to: string;
  type: "entity.created";
}
export interface EntityAltered {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  targetId?: string;
  type: "entity.altered";
}
export interface ZoneShuffled {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: "zone.shuffled";
  zone: string;
}
export interface RuleTriggered {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  entityId?: string;
  name?: string;
  patch?: Json;
  ruleId?: string;
  tags?: string[];
  type: "rule.triggered";
}
export interface IntentPublished {
  actionId: string;
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: "intent.published";
}
export interface PendingActionChanged {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  definitionId: string;
  effectSteps?: string[];
  patch?: Json;
  pendingId?: string;
  reason?: string;
  tags?: string[];
  type: "combat.reaction.fizzled" | "combat.reaction.proposed" | "combat.reaction.resolved";
}
export interface PendingActionEvent {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  pendingId?: string;
  tags?: string[];
  type: "combat.priority.opened" | "combat.reaction.narrowed";
}
export interface SeatExpired {
  action: string;
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  reason?: string;
  tags?: string[];
  type: "seat.expired";
}
export interface NodeReached {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  kind?: string;
  nodeId: string;
  patch?: Json;
  tags?: string[];
  type: "node.completed" | "node.entered";
}
export interface OffersMade {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  ids?: string[];
  patch?: Json;
  tags?: string[];
  type: "offers.made";
}
export interface OfferTaken {
  actorId: string;
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  definitionId: string;
  effectSteps?: string[];
  entityId?: string;
  patch?: Json;
  tags?: string[];
  type: "offer.taken";
}
export interface SupportChanged {
  applications?: MutationTrace[];
  battles?: number;
  calculations?: CalculationTrace[];
  definitionId: string;
  effectSteps?: string[];
  entityId?: string;
  patch?: Json;
  tags?: string[];
  type: "support.benched" | "support.gained" | "support.spent";
}
export interface MarkerFrame {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: "combat.settled" | "commits.opened" | "engine.changed" | "revision.changed" | "state.changed";
}
export interface EnterNodePayload {
  actorId?: string;
  nodeId?: string;
}
export interface Event {
  eventId: string;
  type: "run.ended" | "run.started" | "seat.awaited";
  runId: string;
  at: string;
  sequence: number;
  modeId: string;
  revision: string;
  seats: {
    [k: string]: SeatSummary;
  };
  encounterId?: string;
  metadata?: any;
  queue?: string;
  rematchOf?: string;
  origin?: string;
  sandbox?: boolean;
  reason?: string;
  seatId?: string;
}
export interface SeatSummary {
  playerId?: string;
  sideId?: string;
  result?: "draw" | "lost" | "void" | "won";
  left?: "conceded" | "disconnected" | "no_show" | "timed_out";
  aiCommands?: number;
  report?: Json;
}
export interface EventPage {
  events: Event[];
  next: string;
}
/**
 * `after` is an earlier page's `next`. With no new event, the answer waits for up to `wait` seconds.
 */
export interface EventQuery {
  after?: string;
  limit?: number;
  wait?: number;
}
/**
 * An ability's parameters are further fields.
 */
export interface ExecuteActionPayload {
  actionId: string;
  actorId?: string;
  costOptionId?: string;
  targetIds?: string[];
  [k: string]: any;
}
export interface FlowView {
  actionsTaken?: number;
  activation?: number;
  activeId?: string;
  committed?: string[];
  committing?: string[];
  encounterId: string;
  extraTurns?: string[];
  gauges?: {
    [k: string]: number;
  };
  isExtraTurn?: boolean;
  nextPhase?: string;
  outcome?: Outcome;
  phase?: string;
  queue: string[];
  round: number;
  scores?: {
    [k: string]: number;
  };
  ties?: string[];
  turn: number;
  window?: string[];
  windowReopens?: boolean;
}
export interface Outcome {
  losers: string[];
  reason: string;
  winners: string[];
}
/**
 * Any frame. It has further fields by its type, and a pack can announce types of its own.
 */
export interface Frame {
  applications?: MutationTrace[];
  calculations?: CalculationTrace[];
  effectSteps?: string[];
  patch?: Json;
  tags?: string[];
  type: string;
  [k: string]: any;
}
export interface Hit {
  absorbed?: number;
  amount: number;
  resourceId: string;
  targetId: string;
}
/**
 * What a published intent will do, if the players only end their turns and pass until then.
 */
export interface IntentForecast {
  hits?: Hit[];
  isEstimate?: true;
  isSkipped?: true;
  numbers?: {
    [k: string]: LiveNumber;
  };
  order?: number;
  targetIds?: string[];
}
/**
 * With neither `value` nor `byTarget`, it cannot be known.
 */
export interface LiveNumber {
  byTarget?: {
    [k: string]: number;
  };
  isEstimate?: true;
  value?: number;
}
export interface LegalAction {
  choose?: Choose[];
  payload: Json;
  preview?: Preview;
  type: string;
}
export interface Preview {
  complete: boolean;
  frames: EngineFrame[];
  message?: string;
  stoppedAt?: "choice" | "fault" | "hidden" | "limit" | "opponent" | "random" | "rejected";
}
export interface LoadoutVerdict {
  valid: boolean;
  faults: string[];
}
/**
 * What the viewer's own seat has brought. A part that is absent is as its definition has it.
 */
export interface LoadoutView {
  actorId: string;
  deck?: DeckItemView[];
  heroId?: string;
  relics?: string[];
  team?: TeamMemberView[];
}
export interface TeamMemberView {
  abilities: string[];
  definitionId: string;
  relics: string[];
}
export interface LobbyPage {
  combats: PublicCombat[];
  next?: string;
  creatingNeedsKey?: boolean;
}
export interface PublicCombat {
  runId: string;
  combatId: string;
  encounterId: string;
  createdAt: number;
  seats: string[];
  invites: {
    [k: string]: string;
  };
  spectatorToken: string;
  profiles?: {
    [k: string]: Json;
  };
}
export interface Match {
  runId: string;
  combatId: string | null;
  seatId: string;
  token: string;
}
export interface MatchRequest {
  encounterId: string;
  claimId: string;
  queue?: string;
  rating?: number;
  allowRematch?: boolean;
  playerId?: string;
  profile?: Json;
  loadout?: Json;
}
export interface NewCombat {
  encounterId: string;
  public?: boolean;
  playerId?: string;
  profile?: Json;
  loadout?: Json;
  seat?: string;
  seed?: string | number;
  options?: {
    [k: string]: string;
  };
  requestId?: string;
  seats?: {
    [k: string]: SeatRequest;
  };
  metadata?: any;
  joinSeconds?: number;
  absenceSeconds?: number;
  abandonSeconds?: number;
  allowRematch?: boolean;
}
/**
 * Who plays a seat, and what they bring.
 */
export interface SeatRequest {
  playerId?: string;
  profile?: Json;
  loadout?: Json;
}
export interface NewRun {
  modeId: string;
  playerId?: string;
  profile?: Json;
  loadout?: Json;
  seat?: string;
  seed?: string | number;
  options?: {
    [k: string]: string;
  };
  requestId?: string;
  seats?: {
    [k: string]: SeatRequest;
  };
  metadata?: any;
  joinSeconds?: number;
  absenceSeconds?: number;
  abandonSeconds?: number;
  allowRematch?: boolean;
}
export interface Numbers {
  endTurn?: TurnForecast;
  entities?: {
    [k: string]: {
      [k: string]: LiveNumber;
    };
  };
  intents?: {
    [k: string]: IntentForecast;
  };
  turnOrder?: string[];
}
/**
 * What happens between ending the turn now and the seat's next one, leaving out the cards it draws.
 */
export interface TurnForecast {
  changes: {
    [k: string]: {
      [k: string]: number;
    };
  };
  defeatedIds?: string[];
  isEstimate?: true;
}
export interface NumbersAtSequence {
  numbers: Numbers;
  sequence: number;
  step: number;
}
export interface PackSummary {
  packId: string;
  revision: string;
  displayName: string;
  description: string;
  modes: string[];
  encounters: string[];
  language: string;
  languages: string[];
}
/**
 * A piece of a long message. Validate the message once its parts are joined.
 */
export interface Part {
  frames?: EngineFrame[];
  kind: "resolution" | "snapshot";
  more: true;
  prompt?: Prompt;
  sequence: number;
  view?: Json;
}
export interface Prompt {
  clock?: ClockReading;
  legalActions: LegalAction[];
  text?: string;
}
/**
 * The payload of each of the engine's commands, by its type.
 */
export interface Payloads {
  PLAY_CARD: PlayCardPayload;
  EXECUTE_ACTION: ExecuteActionPayload;
  END_TURN: ActorPayload;
  END_PHASE: ActorPayload;
  PASS_PRIORITY: ActorPayload;
  CHOOSE: ChoosePayload;
  TAKE_OFFER: TakeOfferPayload;
  ENTER_NODE: EnterNodePayload;
  LEAVE_NODE: ActorPayload;
  CONCEDE: ActorPayload;
  RESUME_CONTROL: ActorPayload;
  CLAIM_VICTORY: AbsentSeatPayload;
  REPLACE_WITH_AI: AbsentSeatPayload;
  SANDBOX_ADD_CARD: AddCardPayload;
  SANDBOX_SET_RESOURCE: SetResourcePayload;
  START_ENCOUNTER: StartEncounterPayload;
  CHANGE_REVISION: ChangeRevisionPayload;
}
/**
 * A card's parameters are further fields.
 */
export interface PlayCardPayload {
  actorId?: string;
  cardInstanceId: string;
  costOptionId?: string;
  targetIds?: string[];
  [k: string]: any;
}
/**
 * An offer's parameters are further fields.
 */
export interface TakeOfferPayload {
  actorId?: string;
  costOptionId?: string;
  offerId: string;
  targetIds?: string[];
  [k: string]: any;
}
export interface SetResourcePayload {
  actorId?: string;
  entityId?: string;
  field?: "Current" | "Maximum";
  resourceId: string;
  value: number;
}
/**
 * A campaign takes only `nodeId`, and any other mode all but that.
 */
export interface StartEncounterPayload {
  actorId?: string;
  encounterId?: string;
  initialResourceValues?: {
    [k: string]: {
      [k: string]: number;
    };
  };
  nodeId?: string;
  participants?: Json[];
}
/**
 * It is sent whenever it changes with no commit. None of it is hashed, and what is empty is left out.
 */
export interface Presence {
  kind: "presence";
  seats: string[];
  clocks?: {
    [k: string]: ClockReading;
  };
  profiles?: {
    [k: string]: Json;
  };
  waitingFor?: string[];
  joinMilliseconds?: number;
  absent?: string[];
  rematch?: string[];
}
export interface Rejected {
  kind: "rejected";
  code: ErrorCode;
  message: string;
  commandId?: string;
  signal?: boolean;
}
export interface Resolution {
  kind: "resolution";
  commandId: string;
  sequence: number;
  step: number;
  frames: EngineFrame[];
  initialHash: string;
  finalHash: string;
  invites?: {
    [k: string]: string;
  };
  combatId?: string;
  prompt?: Prompt;
  outcome?: Outcome;
  runOutcome?: Outcome;
  numbers?: Numbers;
  clocks?: {
    [k: string]: ClockReading;
  };
  revision?: string;
  seed?: string;
  seedSalt?: string;
  left?: {
    [k: string]: string;
  };
}
export interface RevisionSummary {
  packId: string;
  revision: string;
  current: boolean;
  publishedAt?: number;
}
export interface RunList {
  runs: RunSummary[];
  next?: string;
}
export interface RunSummary {
  runId: string;
  sequence: number;
  revision: string;
  updatedAt: number;
  finished: boolean;
  branchOf?: string;
  damaged?: boolean;
  createdAt?: number;
  modeId?: string;
  encounterId?: string;
  metadata?: any;
  queue?: string;
  rematchOf?: string;
  origin?: string;
  sandbox?: boolean;
  reason?: string;
  seats?: {
    [k: string]: SeatDetails;
  };
}
export interface SeatDetails {
  playerId?: string;
  sideId?: string;
  result?: "draw" | "lost" | "void" | "won";
  left?: "conceded" | "disconnected" | "no_show" | "timed_out";
  aiCommands?: number;
  report?: Json;
  profile?: Json;
  loadout?: Json;
}
/**
 * With any of these filters, the newest runs come first.
 */
export interface RunQuery {
  after?: string;
  limit?: number;
  playerId?: string;
  encounterId?: string;
  finished?: boolean;
}
export interface RunView {
  awaitingLoadouts?: string[];
  choiceId?: string;
  encounters?: number;
  lingering?: string[];
  modeId: string;
  onlyEncounterId?: string;
  options?: {
    [k: string]: string;
  };
  outcome?: Outcome;
  path?: string[];
  stage?: "battle" | "map" | "offers";
  statistics?: {
    [k: string]: number;
  };
}
export interface Snapshot {
  kind: "snapshot";
  sequence: number;
  step: number;
  view: View;
  hash: string;
  runId?: string;
  seatId?: string;
  passSettings?: PassSettings;
  present?: string[];
  reset?: boolean;
  seedCommitment?: string;
  origin?: string;
  allowsRematch?: boolean;
  profiles?: {
    [k: string]: Json;
  };
  waitingFor?: string[];
  joinMilliseconds?: number;
  absent?: string[];
  rematch?: string[];
  combatId?: string;
  prompt?: Prompt;
  outcome?: Outcome;
  runOutcome?: Outcome;
  numbers?: Numbers;
  clocks?: {
    [k: string]: ClockReading;
  };
  revision?: string;
  seed?: string;
  seedSalt?: string;
  left?: {
    [k: string]: string;
  };
}
/**
 * In a message that comes in parts, this is the merge of their views.
 */
export interface View {
  choice?: ChoiceView;
  choosers?: {
    [k: string]: ChooserView;
  };
  commits?: {
    [k: string]: Json;
  };
  entities: {
    [k: string]: EntityView;
  };
  flow?: FlowView;
  loadout?: LoadoutView;
  run: RunView;
  zones: {
    [k: string]: ZoneView;
  };
}
/**
 * `ids` are in the zone's order, and `unorderedIds` in an order that reveals nothing.
 */
export interface ZoneView {
  count: number;
  ids?: string[];
  unorderedIds?: string[];
}
