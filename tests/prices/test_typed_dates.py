import pytest

import causaldash as cd
from causaldash.pipeline.settings import Event
from causaldash.prices.preparation import Preparation


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("31/01/2007", "2007-01-31", "2007-01-31"),
        ("1/31/2007", "2007-01-31", "2007-01-31"),
        (" 1 Feb 2007 ", "2007-02-01", "2007-02-01"),
        ("05.05.2007", "2007-05-05", "2007-05-05"),
        ("2008", "2008-01-01", "2008-12-31"),
        ("2008-02", "2008-02-01", "2008-02-29"),
        ("Feb 2008", "2008-02-01", "2008-02-29"),
        ("2008q3", "2008-07-01", "2008-09-30"),
        ("Q3 2008", "2008-07-01", "2008-09-30"),
        ("", "None", "None"),
    ],
)
def test_from_and_to_are_read_as_meant(typed, first, last):
    chosen = Preparation(start=typed, end=typed)
    assert (str(chosen.start), str(chosen.end)) == (first, last)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2009-02-30", "not in the calendar"),
        ("03/04/2007", "2007-03-04 or 2007-04-03"),
        ("soon", "is not a date"),
        ("2008", "Give the day too"),
    ],
)
def test_a_date_that_is_wrong_or_in_doubt_is_refused_with_the_cause(typed, cause):
    with pytest.raises(cd.InputError, match=cause):
        Event(date=typed, label="Crash")


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"events": [{"date": "2008-01-01", "label": "x" * 81}]}, "Label can have at most 80 characters."),
        ({"events": [{"date": "2008-01-01", "label": "x"}] * 51}, "Events can have at most 50 entries."),
        ({"window": "wide"}, "Window cannot be 'wide': it should be a whole number."),
        ({"step": 0}, "Window step (step) cannot be 0: it should be at least 1."),
    ],
)
def test_refusals_are_in_plain_words(values, said):
    with pytest.raises(cd.InputError) as refusal:
        cd.Settings(**values)
    assert refusal.value.message == said
