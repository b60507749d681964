"""The fullest tables of the shipped games with units, and ways to open them."""

from tests.web.pages import shipped_pack

STATUSES = {"shield": 1, "sharpened": 12, "toughened": 10, "thirsty": 1}
MINIONS = ["pike_cadet", "copper_weathercock", "mother_badger", "lurcher", "gooseherd", "old_gnarl", "levy"]
STATUSES_BY_BEARER = {
    "actors": ["burn", "attack_up", "defense_down", "speed_up", "snared"],
    "players": ["bulwark", "caltrops", "following_wind"],
    "table": ["slow_hour"],
}


def publish_copies(site, pack_id, encounter_id, changes_for):
    """Add copies of a shipped encounter. `changes_for` takes it, and gives their own fields by id."""
    pack = shipped_pack(site, pack_id)
    [shipped] = [one for one in pack["encounters"] if one["encounterId"] == encounter_id]
    copies = [shipped | fields | {"encounterId": id} for id, fields in changes_for(shipped).items()]
    site.call("POST", "/content/publish", {"pack": pack | {"encounters": pack["encounters"] + copies}})


def publish_warband(site, hand):
    """`skirmish` has a few plain minions. `full-lines` has all that fit, with statuses and traps."""

    def heroes(shipped, **zones):
        more = {"hand": 0, "zones": {"hand": hand, "deck": ["levy"] * 5, **zones}}
        return [seat | more | {"resources": {"mana": {"max": 10}}} for seat in shipped["participants"]]

    def line(seat, ids, statuses):
        return [
            {"instanceId": f"{seat}_{index}", "definitionId": id, "commander": seat, "statuses": statuses}
            for index, id in enumerate(ids)
        ]

    def changes_for(shipped):
        few = heroes(shipped) + line("p1", ["levy"] * 3, {}) + line("p2", ["old_gnarl"], {})
        many = heroes(shipped, traps=["earthing_wire"] * 3)
        many += line("p1", MINIONS, STATUSES) + line("p2", MINIONS, STATUSES)
        return {"skirmish": {"participants": few}, "full-lines": {"participants": many}}

    publish_copies(site, "warband", "warband", changes_for)


def publish_ailing_doubles(site):
    """In `ailing-doubles`, each creature and each side has many statuses."""
    effects = [
        {"type": "APPLY_STATUS", "target": target, "statusId": id}
        for target, ids in STATUSES_BY_BEARER.items()
        for id in ids
    ]
    rules = [{"on": "encounter.started", "effects": effects}]
    publish_copies(site, "tamers", "tamers-doubles", lambda _: {"ailing-doubles": {"rules": rules}})


class Game:
    """A game in which the test plays each seat over HTTP or on a page."""

    def __init__(self, site, encounter):
        self._site = site
        request = {"encounterId": encounter, "seed": "1", "seats": {"p1": {}, "p2": {}}}
        created = site.call("POST", "/combats", request)
        self._run, self._tokens = created["runId"], created["tokens"]
        self.snapshot("p2")

    def link(self, seat="p1"):
        return self._site.link(self._run, token=self._tokens[seat])

    def snapshot(self, seat):
        return self._site.call("GET", f"/runs/{self._run}", token=self._tokens[seat])

    def card(self, seat, definition):
        """The id of such a card in the seat's hand."""
        view = self.snapshot(seat)["view"]
        return next(
            id
            for id in view["zones"][f"{seat}/hand"]["ids"]
            if view["entities"][id]["definitionId"] == definition
        )

    def send(self, seat, type, **payload):
        now = self.snapshot(seat)
        command = {"commandId": f"{seat}-{now['sequence']}", "type": type, "payload": payload}
        command |= {"expectedSequence": now["sequence"], "expectedStep": now["step"]}
        self._site.call("POST", f"/runs/{self._run}/commands", command, token=self._tokens[seat])

    def keep_hands(self):
        for seat in self._tokens:
            self.send(seat, "CHOOSE", chosen=[])
        return self
