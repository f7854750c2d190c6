"""Teams, objectives and boss bars, whose packets must come in a possible order."""

from support.strict_client.facts import require, require_id

_ADD, _REMOVE, _CHANGE, _JOIN, _LEAVE = range(5)
_FORMATS, _DISPLAY_SLOTS, _RENDER_TYPES = 22, 19, 2


class Scoreboard:
    def __init__(self):
        self._teams, self._objectives, self._bars = set(), set(), set()
        self._team_of = {}

    def on_teams(self, fields):
        team, mode = fields["team"], fields["mode"]
        require(mode == _ADD or team in self._teams, f"the team {team} is unknown")
        if mode in (_ADD, _CHANGE):
            require_id(fields["formatting"], _FORMATS, "the color")
            self._teams.add(team)
        if mode in (_ADD, _JOIN):
            self._team_of |= dict.fromkeys(fields["players"], team)
        elif mode == _LEAVE:
            for member in fields["players"]:
                require(self._team_of.pop(member, None) == team, f"{member} is not in the team {team}")
        elif mode == _REMOVE:
            self._teams.remove(team)
            self._team_of = {member: each for member, each in self._team_of.items() if each != team}

    def on_scoreboard_objective(self, fields):
        name, action = fields["name"], fields["action"]
        if action == _ADD:
            require(name not in self._objectives, f"the objective {name} exists already")
            self._objectives.add(name)
        self._require_objective(name)
        if action == _REMOVE:
            self._objectives.remove(name)
        else:
            require_id(fields["type"], _RENDER_TYPES, "the render type")

    def on_scoreboard_score(self, fields):
        self._require_objective(fields["scoreName"])

    def on_scoreboard_display_objective(self, fields):
        require_id(fields["position"], _DISPLAY_SLOTS, "the display slot")
        if fields["name"]:
            self._require_objective(fields["name"])

    def on_boss_bar(self, fields):
        if fields["action"] == _ADD:
            self._bars.add(fields["entityUUID"])
        elif fields["action"] == _REMOVE:
            self._bars.discard(fields["entityUUID"])
        else:
            require(fields["entityUUID"] in self._bars, "the boss bar is unknown")

    def _require_objective(self, name):
        require(name in self._objectives, f"the objective {name} is unknown")
