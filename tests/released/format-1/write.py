"""Wrote this folder, with commit 7073fe9 of causaldash on PYTHONPATH: ``python write.py ITS_CHECKOUT``.

It uses that release's own modules, so it does not run on later ones. Never edit what it wrote.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

os.environ["CAUSALDASH_HOME"] = HOME = tempfile.mkdtemp()

import numpy as np
import pandas as pd

import causaldash as cd
from causaldash.dashboard.changes import _pin
from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.state import State, View
from causaldash.methods import available_methods
from causaldash.presets import PRESETS, with_preset
from causaldash.prices.reading import ReadOptions
from causaldash.server.uploads import UploadStore
from causaldash.views.selection import light

HERE, RELEASE = Path(__file__).parent, Path(sys.argv[1])
assert Path(cd.__file__).is_relative_to(RELEASE)


def save(name, text):
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    (HERE / name).write_text(text if isinstance(text, str) else json.dumps(text, indent=1, ensure_ascii=False) + "\n", "utf-8")


def outcome(settings, prices, selection=None):
    result = cd.run(prices, settings)
    found = {"summary": result.summary()}
    if selection:
        lit = light(result, selection)
        found["selected"] = {
            "pattern": None if lit.node is None else result.states[lit.node],
            "patterns": sorted(result.states[node] for node in np.flatnonzero(lit.nodes)),
            "windows": int(lit.windows.sum()),
        }
    return found


moves = np.random.default_rng(1).normal(0, 0.01, (240, 3))
moves[1:, 1] += 0.5 * moves[:-1, 0]
made_up = pd.DataFrame(100 * np.exp(moves.cumsum(0)), pd.bdate_range("2021-01-04", periods=240, name="Date"), ["A", "B", "C"]).round(2)
first = made_up[["A", "B"]].assign(Spare=made_up["A"][::-1].to_numpy()).to_csv().encode()
second = made_up[["C"]].rename(columns={"C": "Öl"}).to_csv(sep=";", decimal=",", date_format="%d.%m.%Y").encode("cp1252")
READING = [
    {"columns": ["A", "B"], "names": {"A": "Leader", "B": "原油 & co"}},
    {"encoding": "cp1252", "decimal": ",", "date_order": "day-first", "names": {"Öl": "Third"}},
]
store = UploadStore()
with mock.patch("secrets.token_hex", side_effect=["1" * 32, "2" * 32]):
    store.create("analyst", [("plain.csv", first)], "As it came")
    key = store.create("analyst", [("one.csv", first), ("two.csv", second)], "Untitled").key
for place, options in enumerate(READING):
    store.set_options("analyst", key, place, options)
store.rename("analyst", key, "Two files, renamed")
shutil.copytree(Path(HOME) / "uploads", HERE / "uploads", ignore=shutil.ignore_patterns("lock"), dirs_exist_ok=True)
(HERE / "settings").mkdir(exist_ok=True)
(HERE / "settings/one.csv").write_bytes(first)
(HERE / "settings/two.csv").write_bytes(second)

planted = cd.Settings(source={"example": "planted"}, preparation={"end": "2002-12-31"})
tuned = cd.Settings(
    source={"upload": key},
    preparation={
        "series": ["Leader", "原油 & co", "Third"], "start": "2021-01-11", "transforms": {"Third": "difference"},
        "shifts": {"Third": 1}, "skip_dates": ["2021-03-03"], "skip_non_positive": True,
    },
    method=cd.Granger(lag=2, significance=0.1, conditional=True),
    window=40, step=2, smoothing=7,
    focus={"on": "out-of", "series": "Leader"},
    thresholds={"noise_max_alpha": 1, "path_min_len": 3},
    chance={"draws": 39, "null": "joint-shuffle", "seed": 5},
    events=[{"date": "2021-06-01", "label": "Talks & \"cuts\""}],
)
cases = {name: planted.changed({"method": {"name": name}}) for name in available_methods()}
cases |= {
    "preset-usic": with_preset(planted, "usic"),
    "preset-gold-dollar": with_preset(cd.Settings(source={"example": "gold-dollar"}, preparation={"end": "2003-12-31"}), "gold-dollar"),
    "preset-predictability": with_preset(planted, "predictability"),
    "files": tuned,
}
assert all(f"preset-{name}" in cases for name in PRESETS)
results = {}
for name, settings in cases.items():
    dataset = load_dataset(settings.source)
    save(f"settings/{name}.json", dataset.portable(settings).to_json())
    results[name] = outcome(settings, dataset.prices)
save("results.json", results)

markets = State.of_example("markets").settings
pin = _pin(State(cases["preset-usic"], View()), True).view.pinned
states = {
    **{name: State(settings, View(selection={"kind": "node", "ids": [1]})) for name, settings in cases.items()},
    "opening": State.of_example("markets"),
    "plain-upload": State(cd.Settings(source={"upload": "1" * 32}), View(tab="data")),
    "cluster": State(markets, View(selection={"kind": "cluster", "ids": [2]}, folded=True, opened=(2,), min_visits=2)),
    "date": State(markets, View(selection={"kind": "date", "ids": [900]}, colouring="regime", pictures=True, neighbours=True, presenting=True)),
    "period": State(planted, View(tab="tables", table="regimes", selection={"kind": "period", "ids": [100, 160]})),
    "chance": State(planted, View(tab="chance")),
    "sensitivity": State(planted, View(tab="sensitivity", pair=("Alpha", "Beta"))),
    "weekly": State(markets.changed({"preparation": {"sampling": "weekly"}, "focus": {"on": "active"}}), View(tab="links")),
    "pinned": State(planted, View(tab="compare", pinned=pin)),
}
links = {}
for name, state in states.items():
    prices = load_dataset(state.settings.source).prices
    links[name] = {
        "link": state.link,
        "settings": json.loads(state.settings.to_json()),
        "view": state.view.model_dump(mode="json"),
        **outcome(state.settings, prices, state.view.selection),
    }
    if state.view.pinned:
        links[name]["pinned"] = outcome(State.from_link(state.view.pinned).settings, prices)
save("links.json", links)
save("defaults.json", {
    "settings": {name: json.loads(cd.Settings(method=method()).to_json()) for name, method in available_methods().items()},
    "view": View().model_dump(mode="json"),
    "reading": ReadOptions().model_dump(mode="json"),
})

names = set()
for page in [RELEASE / "README.md", *(RELEASE / "docs").glob("*.md")]:
    text = page.read_text("utf-8")
    blocks = re.findall(r"^```(?:python|sh)\n.*?^```\n", text, re.M | re.S)
    if blocks:
        save(f"manual/{page.name}", "\n".join(blocks))
    names |= set(re.findall(r"\b(?:cd|causaldash)(?:\.\w+)+", re.sub(r"from causaldash\S* import", "", text)))
    for module, imported in re.findall(r"from (causaldash\S*) import (.*)", text):
        names |= {f"{module}.{name.strip()}" for name in imported.split(",")}
save("manual/names.txt", "".join(f"{name}\n" for name in sorted(names)))
shutil.rmtree(HOME)
