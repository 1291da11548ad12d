"""The leads of a result, which under Granger are the verdict on its links."""

from causaldash.models.leads import Leads, find_leads
from causaldash.pipeline.result import Result


def leads(result: Result, draws: int | None = None, seed: int | None = None) -> Leads:
    """Find who leads whom, how soon, by how much and since when. It does not depend on the window.

    Args:
        result: An analysis. Its returns and closing times are used and, under Granger, ``conditional`` and a
            fixed ``lag`` past five.
        draws: Sets of random signs to compare the data with; 199 unless the settings ask for more.
        seed: The same seed gives the same answer; 0 unless the settings say otherwise.

    Returns:
        A verdict for every link in ``links``, and the ``spells`` of those that pass.
    """
    usual = result.settings.lead_options
    given = {name: value for name, value in {"draws": draws, "seed": seed}.items() if value is not None}
    checked = result.settings.chance.changed(given)
    options = usual._replace(**{name: getattr(checked, name) for name in given})
    return result.leads if options == usual else find_leads(result.prepared, options)
