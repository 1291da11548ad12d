"""The commands that make and remove derived series."""

from dataclasses import replace

from causaldash.core.errors import InputError
from causaldash.dashboard.data_changes import Command
from causaldash.dashboard.series_settings import all_series, chosen_series, with_known_series
from causaldash.dashboard.state import State
from causaldash.prices.derived import Derived

TERMS = 3


def _derive(state: State, form: dict[str, str]) -> State:
    weights: dict[str, float] = {}
    for term in range(TERMS):
        if name := form.get(f"series{term}"):
            weights[name] = weights.get(name, 0) + _weight(form[f"weight{term}"])
    if not any(weights.values()):
        raise InputError("Choose at least one series, with a weight that is not zero.")
    made = Derived(name="Unnamed", weights=weights, per=form.get("per") or None)
    made = made.changed({"name": form["name"].strip() or made.formula})
    known, settings = all_series(state.settings), state.settings
    if made.name in known:
        raise InputError(f'There is a series "{made.name}" already. Give the new one another name.')
    if missing := set(made.parts) - set(known):
        raise InputError(f'There is no series "{min(missing)}". Choose one from the list.')
    # A series in other units would only be a copy beside the original.
    replaced = made.parts if len(made.parts) == 1 else []
    series = [*(name for name in chosen_series(settings) if name not in replaced), made.name]
    settings = settings.changed(
        {"preparation": {"derived": [*settings.preparation.derived, made], "series": series}}
    )
    return replace(state, settings=with_known_series(settings))


def _weight(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise InputError(f'A weight is a number such as 42, -1 or 0.5, not "{text:.30}".') from None


def _remove(state: State, name: str) -> State:
    """Those that are built on it go too."""
    preparation = state.settings.preparation
    replaced = [each.parts[0] for each in preparation.derived if each.name == name and len(each.parts) == 1]
    changes = {
        "derived": [each for each in preparation.derived if each.name != name],
        "series": list(dict.fromkeys([*chosen_series(state.settings), *replaced])),
    }
    return replace(state, settings=with_known_series(state.settings.changed({"preparation": changes})))


DERIVED_COMMANDS: dict[str, Command] = {"derive": _derive, "remove_derived": _remove}
