from dataclasses import replace

import pyjson5
import pytest
from msgspec import structs

from tests.server import team_pack
from tiltyard_content.schema import Pack
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_content.validation import convert
from tiltyard_engine import compile_pack
from tiltyard_engine.scenarios import run_scenarios

PACK = """{
  packId: "test",
  resources: [
    {resourceId: "life", defaultMax: 20, defaultCurrent: 20,
     thresholdPolicies: [{policyId: "fall", consequence: "DefeatOwner"}]},
    {resourceId: "coin", defaultCurrent: 3},
  ],
  statuses: [{statusId: "mark"}],
  abilities: [{abilityId: "pray", effects: [{type: "HEAL", targetResource: "life", amount: 1}]}],
  cards: [
    {cardId: "jab", cost: {coin: 1}, values: {n: 2}, upgrades: [{values: {n: 5}}],
     targeting: {from: "enemies"},
     costOptions: [{costOptionId: "blood", parts: [{resourceId: "life", amount: 4}]}],
     effects: [{type: "DAMAGE", targetResource: "life", amount: "values.n"}]},
    {cardId: "dear", cost: {coin: 9}, targeting: {from: "enemies"}},
    {cardId: "peek", effects: [
      {type: "CHOOSE", options: "source.zones.deck", min: 0, max: 2, children: [{type: "EXHAUST",
       target: "chosen"}]},
    ]},
    {cardId: "broken", effects: [{type: "DRAW", amount: "1 / source.row"}]},
  ],
  actions: [{actionId: "toss", parameters: [{field: "n", from: "[1, 2]"}, {field: "cards",
   from: "source.zones.hand", max: 3}],
    effects: [{type: "DISCARD", target: "cards"}, {type: "HEAL", targetResource: "coin", amount: "n"}]}],
  entities: [
    {entityId: "knight", resources: {life: {}, coin: {}}, abilities: ["pray"]},
    {entityId: "rat", resources: {life: {current: 2}}},
  ],
  modes: [
    {modeId: "duel", zones: [{zoneId: "pile", sharedBy: "Everyone", cards: ["dear"]}], phases: [
      {phaseId: "start"}, {phaseId: "main", actions: ["PLAY_CARD", "EXECUTE_ACTION", "toss", "END_TURN"]},
       {phaseId: "end"},
    ]},
    {modeId: "trek", solo: true, mapId: "road",
     options: [{optionId: "who", values: ["knight", "rat"], definitionOf: "hero"}],
     party: [{instanceId: "hero", definitionId: "knight", sideId: "us",
      controllerBinding: {kind: "Player"}}]},
  ],
  encounters: [
    {encounterId: "duel", modeId: "duel", participants: [
      {instanceId: "p1", definitionId: "knight", sideId: "a", controllerBinding: {kind: "Player"}},
      {instanceId: "p2", definitionId: "knight", sideId: "b", controllerBinding: {kind: "Player"}},
      {instanceId: "pest", definitionId: "rat", sideId: "b"},
    ]},
    {encounterId: "den", modeId: "trek", participants: [{instanceId: "foe", definitionId: "rat",
     sideId: "them"}]},
  ],
  rewards: [{rewardId: "prize", cardId: "peek"}],
  rewardPools: [{poolId: "loot", rewards: ["prize"]}],
  maps: [{mapId: "road", start: ["fork"], nodes: [
    {nodeId: "fork", kind: "Story", next: ["den"], choices: [
      {choiceId: "rest"},
      {choiceId: "beg", outcome: {effects: [{type: "HEAL", targetResource: "coin", amount: 4}]}},
    ]},
    {nodeId: "den", kind: "Encounter", encounterId: "den", rewardPools: ["loot"]},
  ]}],
}"""
DUEL = """{scenarioId: "duel", encounterId: "duel", actors: {
  p1: {hand: ["jab", "dear", {cardId: "jab", upgrade: 1}, "peek", "broken"], zones: {deck: ["dear", "jab",
   "dear"]}},
}, effects: [{type: "DAMAGE", target: "p1", targetResource: "life", amount: 5}]}"""
RULES = compile_pack(convert(pyjson5.decode(PACK), Pack))


def faults(fields):
    own = {"scenarioId": "it"} | pyjson5.decode(f"{{{fields}}}")
    if not own.keys() & {"modeId", "encounterId", "like"}:
        own["like"] = "duel"
    scenarios = convert([own, pyjson5.decode(DUEL)], tuple[Scenario, ...])
    rules = replace(RULES, pack=structs.replace(RULES.pack, scenarios=scenarios))
    return [str(fault).removeprefix("$.scenarios[0]") for fault in run_scenarios(rules, "it")["it"]]


def life(actor):
    return f"'{actor}.resources.life.current'"


PASSING = {
    "first legal": f"steps: [{{play: 'jab'}}], expect: {{{life('p2')}: 18, {life('p1')}: 15}}",
    "not in the hand": """actors: {p1: {zones: {hand: [], deck: ['jab']}}},
        steps: [{play: 'jab', refused: "jab is not in p1's hand"}, {play: 'jab', refused: 'illegal'}]""",
    "a choice of the set-up": """effects: [{type: 'CHOOSE', options: '[1, 2]', children: [
          {type: 'HEAL', targetResource: 'coin', amount: 'chosen[0]'}]}],
        steps: [{set: {p1: {coin: 10}}}, {set: {p1: {life: 1}}, choose: 2}],
        expect: {'p1.resources.coin.current': 12}""",
    "options taken away": """steps: [{play: 'peek'},
        {effects: [{type: 'DESTROY', target: 'p1.zones.deck[:2]'}]},
        {choose: ['dear', 'jab'], refused: true}, {choose: 'dear'}],
        expect: {'p1.zones.exhaust': ['dear']}""",
    "by upgrade": f"steps: [{{play: 'jab+1', target: 'p2'}}], expect: {{{life('p2')}: 15}}",
    "by place": "steps: [{play: 'hand[-3]'}], expect: {'p1.zones.discard': ['jab+1']}",
    "by definition": "steps: [{play: 'jab', target: 'rat'}], expect: {'pest.alive': false}",
    "set": "steps: [{set: {p1: {coin: 9}}, play: 'dear'}], expect: {'p1.resources.coin.current': 0}",
    "cost": f"steps: [{{play: 'jab', cost: 'blood'}}], expect: {{{life('p1')}: 11}}",
    "ability": f"steps: [{{use: 'pray', times: 3}}, {{use: 'abilities[0]'}}], expect: {{{life('p1')}: 19}}",
    "choice": """steps: [{play: 'peek'}, {choose: ['dear', 'deck[0]']}],
        expect: {'p1.zones.deck': ['jab']}""",
    "empty choice": "steps: [{play: 'peek'}, {choose: []}], expect: {'count(p1.zones.deck)': 3}",
    "own action": """steps: [{do: 'toss', with: {n: 2, cards: ['jab', 'p1:jab']}}],
        expect: {'p1.zones.hand': ['dear', 'peek', 'broken'], 'p1.resources.coin.current': 5}""",
    "turns": """steps: [{do: 'end_turn', expect: {active: 'p2'}},
        {by: 'p1', do: 'END_TURN', refused: 'waiting'}]""",
    "real reason": "steps: [{play: 'dear', refused: 'coin'}, {play: 'jab', target: 'p1', refused: true}]",
    "gone": "actors: {p1: {hand: []}}, steps: [{play: 'peek', refused: 'illegal'}]",
    "named fault": "steps: [{play: 'broken', refused: 'content_fault'}]",
    "concession": "steps: [{by: 'p2', do: 'CONCEDE'}], expect: {'p2.alive': false}",
    "unattended": """actors: {p1: {controller: 'AI', hand: []}, p2: {controller: 'ai'}},
        steps: [{do: 'ADVANCE', times: 2}], expect: {turn: 2}""",
    "changes": """actors: {p1: {hand: ['dear']}, p2: {resources: {life: {max: 8}, coin: 7},
     statuses: {mark: 2}, row: 1}},
        steps: [{effects: [{type: 'DRAW', target: 'p1'}]}],
        expect: {'p1.zones.hand': ['dear', 'dear'], 'p2.resources.life.current': 8, 'p2.statuses.mark': 2,
                 'p2.resources.coin.current + p2.row': 8, '0.1 + 0.2': 0.3}""",
    "shared zone": """actors: {p2: {zones: {pile: ['jab', 'peek']}}},
        expect: {'p1.zones.pile': ['jab', 'peek']}""",
    "participants": """modeId: 'trek', participants: [{instanceId: 'x', definitionId: 'rat', sideId: 'them'}],
        actors: {x: {controller: 'Player'}, hero: {definitionId: 'rat'}},
        expect: {actors: ['hero', 'x'], 'hero.definitionId': 'rat', inBattle: true}""",
    "option": "modeId: 'trek', options: {who: 'rat'}, expect: {hero: 'rat', inBattle: false}",
    "campaign": f"""modeId: 'trek', actors: {{hero: {{hand: ['jab', 'jab']}},
     foe: {{resources: {{life: 3}}}}}}, steps: [
        {{enter: 'fork'}}, {{take: 'beg', expect: {{'hero.resources.coin.current': 7}}}},
        {{enter: 'den'}}, {{play: 'jab', expect: {{{life("foe")}: 1}}}}, {{play: 'jab'}}, {{take: 'prize'}},
        ], expect: {{'hero.zones.library': ['peek']}}""",
}


@pytest.mark.parametrize("name", PASSING)
def test_a_true_scenario_passes(name):
    assert faults(PASSING[name]) == []


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ("steps: [{play: 'jab'}]", ": this scenario expects nothing"),
        (
            "expect: {'p1.zones.deck': ['dear']}",
            '.expect: p1.zones.deck is ["dear","jab","dear"], expected ["dear"]',
        ),
        ("expect: {'p1.row + 0.5': 0.5001}", ".expect: p1.row + 0.5 is 0.5, expected 0.5001"),
        ("expect: {'p1.rw': 0}", ".expect: p1.rw: unknown property 'rw'; did you mean 'row'?"),
        ("expect: {'1 / p1.row': 0}", ".expect: 1 / p1.row: the formula caused a division by zero"),
        ("steps: [{play: 'jab', refused: true}]", ".steps[0].refused: PLAY_CARD by p1 was accepted"),
        (
            "steps: [{play: 'peek'}, {effects: [{type: 'CHOOSE', options: '[1]'}]}]",
            ".steps[1].effects: these effects open a choice while another is open",
        ),
        ("steps: [{play: 'jabb', refused: true}]", ".steps[0]: unknown name 'jabb'; did you mean 'jab'?"),
        ("steps: [{play: 'jab', target: 'p3', refused: true}]", ".steps[0]: unknown name 'p3'"),
        (
            "steps: [{play: 'broken', refused: true}]",
            ".steps[0]: PLAY_CARD by p1 was refused as content_fault",
        ),
        ("steps: [{play: 'dear', refused: 'life'}]", ".steps[0]: PLAY_CARD by p1 was refused as illegal"),
        (
            "steps: [{play: 'jab', cost: 'air'}]",
            ".steps[0]: PLAY_CARD by p1 was refused as illegal: its cost",
        ),
        ("steps: [{use: 'pray', target: 'p2'}]", ".steps[0]: EXECUTE_ACTION by p1 was refused as illegal"),
        ("steps: [{do: 'toss', with: {m: 1}}]", ".steps[0]: toss by p1 was refused as malformed"),
        ("steps: [{do: 'END_TURN', target: 'p2'}]", ".steps[0]: END_TURN has no field 'targetIds'"),
        ("steps: [{play: 'hand[5]'}]", ".steps[0]: there is no hand[5]: it holds ['jab', 'dear', 'jab+1',"),
        ("steps: [{do: 'END_TRUN'}]", ".steps[0].do: unknown command 'END_TRUN'; did you mean 'END_TURN'?"),
        ("steps: [{by: 'pest', do: 'END_TURN'}]", ".steps[0].by: the AI plays pest"),
        ("steps: [{play: 'jab', use: 'pray'}]", ".steps[0]: a step has one of"),
        ("steps: [{set: {pest: {coin: 1}}}]", ".steps[0].set.pest.coin: unknown resource of pest 'coin'"),
        ("steps: [{refused: true}]", ".steps[0]: this step needs a command"),
        (
            "effects: [{type: 'MOVE', zone: 'hnd'}]",
            ".effects[0].zone: unknown zone for cards 'hnd'; did you mean 'hand'?",
        ),
        ("actors: {pets: {}}", ".actors.pets: unknown actor 'pets'; did you mean 'pest'?"),
        ("actors: {p1: {hand: ['jb']}}", ".actors.p1: unknown card 'jb'; did you mean 'jab'?"),
        ("like: 'dual'", ".like: unknown scenario 'dual'; did you mean 'duel'?"),
        ("like: 'it'", ".like: 'it' is like itself"),
        ("encounterId: 'dual'", ".encounterId: unknown encounter 'dual'; did you mean 'duel'?"),
        ("encounterId: 'den', modeId: 'duel'", ".modeId: encounter 'den' is played in mode 'trek'"),
        ("modeId: 'trek', options: {who: 'cat'}", ": unknown who 'cat'; did you mean 'rat'?"),
    ],
)
def test_a_failure_says_where_and_why(fields, fault):
    [found] = faults(fields)
    assert found.startswith(fault)


def test_a_scenario_leaves_the_rules_as_they_were():
    before = repr(RULES)
    assert faults(PASSING["participants"]) == faults(PASSING["changes"]) == []
    assert repr(RULES) == before


def test_a_scenario_changes_the_units_of_a_team():
    def faults_with(actors):
        expect = {"p1.units": ["cat", "cat"], "p1_1.zones.abilities": ["dig"], "p2.units": ["cat"]}
        scenario = {"scenarioId": "it", "encounterId": "kennel", "actors": actors, "expect": expect}
        scenario["loadouts"] = {"p2": {"team": ["cat"]}}
        rules = compile_pack(convert(team_pack.PACK | {"scenarios": [scenario]}, Pack))
        return [fault.message for fault in run_scenarios(rules)["it"]]

    assert faults_with({"p1_1": {"definitionId": "cat"}}) == []
    assert faults_with({"p2_2": {}})[0].startswith("unknown actor 'p2_2'")
    assert faults_with({"p2_1": {"abilities": ["fly"]}})[0].startswith("unknown ability 'fly'")
