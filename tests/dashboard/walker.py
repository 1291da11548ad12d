"""A user who does at random whatever the page offers.

Steps are read from the components that the server sent, so a new view is walked as soon as it is rendered.
Only a form's new field (``TYPED``) or a gesture that a script makes up (``Walker.gestures``) needs adding.
"""

import json
import random
from collections import Counter, defaultdict
from dataclasses import asdict
from functools import partial, reduce

from plotly.io.json import to_json_plotly

import causaldash as cd
from causaldash.dashboard import uploading
from causaldash.dashboard.background import run_job
from causaldash.dashboard.respond import respond
from causaldash.dashboard.shell import shell
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(3, 260, seed=0))
FILES = [
    PRICES.to_csv(),
    PRICES.add_prefix("Other ").iloc[20:, :2].to_csv(),
    PRICES[["S0"]].add_prefix("Lone ").to_csv(),
    "no prices here",
    (PRICES * 1.001).to_csv(),
]
TYPED = {
    "series0": ["S0", "Gold", "WTI"],
    "series1": ["S1", "S&P 500", "Propane", ""],
    "date": ["2008-09-15", "2001-03-01", "soon"],
    "symbols": ["AA, BB", "CC", ""],
    "hour": ["9:30", "late"],
    "series": ["", "S0"],
}
"""What is typed into a form's field, by its name."""
FEW_DRAWS = {"chance": {"draws": 19}}
STOPS = {
    "cancel": {},
    "failure": {"error": "The job died.", "remedies": [{"label": "Try again", "changes": {}}]},
    "refusal": {"error": "Too long.", "remedies": [{"label": "Fewer draws", "changes": FEW_DRAWS}]},
}
_ABSENT = object()


def components(content):
    """The props of every component in a panel's content."""
    if isinstance(content, list):
        for part in content:
            yield from components(part)
    elif isinstance(content, dict) and "namespace" in content:
        yield content["props"]
        yield from components(content["props"].get("children"))
    elif isinstance(content, dict):
        yield from components([part for name, part in content.items() if name not in ("elements", "data")])


def nested(path, value):
    return reduce(lambda inner, name: {name: inner}, reversed(path), value)


def kind_of(change):
    """Such as "pin" or "view.tab": changes of one kind share their turns."""
    name, value = next(iter(change.items()), ("nothing", None))
    return f"{name}.{next(iter(value))}" if name in ("view", "open") else name


def control_path(props):
    name = props.get("id")
    path = isinstance(name, dict) and (name.get("path") or name.get("switch"))
    return json.loads(path) if path else None


def value_at(values, path):
    for name in path:
        values = values.get(name, _ABSENT) if isinstance(values, dict) else _ABSENT
    return values


class Walker:
    """Plays ``session.js`` and ``jobs.js``, and checks each reply against a fresh render."""

    def __init__(self, visitor, seed):
        self.visitor, self.random = visitor, random.Random(seed)
        self.session = {"approved": [], "stopped": {}, "dialog": None, "export": None}
        self.frame = json.loads(to_json_plotly(shell()))
        self.taken, self.trail = Counter(), []
        self.send()

    def walk(self, steps):
        for _ in range(steps):
            self.step()

    def commands_sent(self):
        return {name for changes, *_ in self.trail for change in changes for name in change}

    def step(self):
        """Of the kinds of step on offer, take one of those taken least often."""
        offered = defaultdict(list)
        for kind, action in self.offers():
            offered[kind].append(action)
        kind = min(offered, key=lambda kind: self.taken[kind] + 2 * self.random.random())
        self.taken[kind] += 1
        self.random.choice(offered[kind])()
        if self.visitor.reply["outdated"] and self.random.random() < 0.3:  # Else most steps see no result.
            self.send(link=self.visitor.reply["shown"] or "")

    def send(self, *changes, link=None, **session):
        self.trail.append((changes, link, session))
        self.session |= session
        if link is not None:
            self.visitor.request["link"] = link
        reply = self.visitor.send(*changes, **self.session).reply
        if not self.visitor.panels["dialog"]["opened"]:
            self.session["dialog"] = None
        self.compare_with_fresh_render()
        if reply["download"] is not True:
            self.session["export"] = None

    def compare_with_fresh_render(self):
        fresh = json.loads(respond({**self.visitor.request, **self.session, "have": {}}))
        assert fresh.get("faults") == []
        self.on_screen = {name: content for name, _, content in fresh["updates"]}
        for name, content in self.on_screen.items():
            if name == "dialog" and self.visitor.reply["refused"]:
                continue  # It tells of the change itself, which a fresh page has not made.
            held = self.visitor.panels[name]
            same = held == content or self.as_followed(held) == self.as_followed(content)
            assert same, f"The panel {name!r} is stale after {self.trail[-3:]}"

    def as_followed(self, content):
        """Without the controls' values that the scripts keep in step themselves."""
        content = json.loads(json.dumps(content))
        for props in components(content):
            if (path := control_path(props)) and value_at(self.visitor.reply["values"], path) is not _ABSENT:
                props["value"] = props["checked"] = None
        return content

    def offers(self):
        """Each step that is possible now, as (kind, function)."""
        if self.session["dialog"]:
            yield "close dialog", partial(self.send, dialog=None)
            content = self.visitor.panels["dialog"]
        else:
            yield from self.gestures()
            content = [self.frame, self.visitor.panels.get("refusal"), *self.on_screen.values()]
        for props in components(content):
            yield from self.actions(props)
            for change in self.changes(props):
                yield kind_of(change), partial(self.send, change)
            for tab in [props] if control_path(props) == ["view", "tab"] else []:
                for name in (each["value"] for each in components(tab["children"]) if "value" in each):
                    yield f"tab {name}", partial(self.send, {"view": {"tab": name}})
        for job in self.visitor.reply["jobs"].values():
            yield f"success of {job['task']}", partial(self.run, job)
            for outcome, stop in STOPS.items():
                yield f"{outcome} of {job['task']}", partial(self.stop, job, stop)

    def actions(self, props):
        action, argument = props.get("data-action"), props.get("data-argument")
        if action == "dialog":
            yield f"dialog {argument}", partial(self.send, dialog=argument or None)
        elif action == "export":
            yield "export", partial(self.send, export=argument)
        elif action == "upload":
            yield f"upload {argument}".strip(), partial(self.upload, argument)
        elif action == "start":
            stopped = {key: stop for key, stop in self.session["stopped"].items() if key != argument}
            yield "start", partial(self.send, approved=[*self.session["approved"], argument], stopped=stopped)

    def changes(self, props):
        """What a button, form, table row, plot or control can send."""
        choose = self.random.choice
        if "data-change" in props:
            yield json.loads(props["data-change"])
        if props.get("data-action") == "confirm":
            yield json.loads(props["data-argument"])["change"]
        if "data-command" in props:
            fields = [each for each in components(props["children"]) if "name" in each]
            form = {
                each["name"]: choose(TYPED.get(each["name"], [each.get("value", "Some text")]))
                for each in fields
                if each.get("type") != "submit" or choose([True, False])
            }
            yield {props["data-command"]: form}
        if props.get("rowData"):
            yield choose(props["rowData"])["change"]
        if (picks := props.get("figure", {}).get("layout", {}).get("meta")) and "path" in picks:
            points = props["figure"]["data"][0] if props["figure"]["data"] else {}
            axes = [choices or points.get(axis) for axis, choices in picks["axes"].items()]
            if all(axes):
                values = [choose(choices) for choices in axes]
                yield nested(picks["path"], values if len(values) > 1 else values[0])
        if (path := control_path(props)) and path != ["view", "tab"]:
            for value in self.entries(props, value_at(self.visitor.reply["values"], path)):
                yield nested(path, value)

    def entries(self, props, current):
        """Other values for a control."""
        kind = props["id"].get("kind")
        current = props.get("value") if current is _ABSENT else current
        if kind is None:
            return [not current]
        if "data" in props:
            read = json.loads if kind.startswith("coded") else str
            choices = [read(choice["value"]) for choice in props["data"]]
            if isinstance(props["value"], list):
                return [self.random.sample(choices, self.random.randint(0, min(4, len(choices))))]
            return [choice for choice in choices if choice != current]
        if "min" in props:
            return [props["min"], props["min"] + props["step"] * self.random.randint(1, 40)]
        if kind == "number":
            return [(current or 0) + props["step"], (current or 0) - props["step"]]
        return ["Renamed", "<b>S1</b>"] if kind == "text" else [None, props["placeholder"], "2010-06-01"]

    def gestures(self):
        """What the scripts send by themselves: from the graph, the time plots, the keyboard and files."""
        ids = sorted(self.random.sample(range(12), 2))
        selections = [{"kind": kind, "ids": ids[:1]} for kind in ("node", "date")]
        selections += [{"kind": kind, "ids": ids} for kind in ("edge", "period")]
        changes = [{"view": {"selection": selection}} for selection in (*selections, None)]
        changes += [{"unfold": 0}, {"load_settings": cd.Settings(window=40, **FEW_DRAWS).to_json()}]
        for change in changes:
            yield kind_of(change), partial(self.send, change)
        yield "back", partial(self.send, link=self.visitor.reply["shown"] or "")

    def upload(self, use):
        files = [(f"file {len(self.trail)}.csv", self.random.choices(FILES, [4, 3, 1, 1, 2])[0].encode())]
        self.send({"uploaded": {"key": uploading.store(files).key, "use": use}})

    def run(self, job):
        if self.visitor.reply["values"]["chance"]["draws"] > 20:  # To keep the walk short.
            return self.send(FEW_DRAWS)
        try:
            run_job(job)
        except cd.InputError as error:
            remedies = [asdict(remedy) for remedy in error.remedies]
            return self.stop(job, {"error": error.message, "remedies": remedies})
        self.taken["job run"] += 1
        return self.send()

    def stop(self, job, stop):
        self.send(stopped=self.session["stopped"] | {job["key"]: stop})
