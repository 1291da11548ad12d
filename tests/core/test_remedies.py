"""One error, three ways out: keywords in Python, flags on the command line, buttons in the page."""

import pickle

import pytest

import causaldash as cd
from causaldash.cli import main
from causaldash.dashboard.widgets import problem

AMBIGUOUS = "Date,Gold\n01/02/2024,2055.7\n01/03/2024,2083.4\n"


def refusal(call, *arguments, **keywords):
    with pytest.raises(cd.InputError) as caught:
        call(*arguments, **keywords)
    return caught.value


def passed(remedy):
    return eval(f"dict({remedy.keywords})")


@pytest.fixture
def ambiguous(tmp_path):
    (tmp_path / "a --b In Python.csv").write_text(AMBIGUOUS)
    return tmp_path / "a --b In Python.csv"


@pytest.mark.parametrize(
    ("last_price", "given"),
    [
        (1, {"window": 5000}),
        (-1, {"transform": "log-return"}),
        (1, {"transform": "none", "method": cd.TransferEntropy()}),
        (1, {"start": "2050-01-01"}),
        (1, {"focus": cd.Focus(on="into", series="Tin")}),
    ],
)
def test_the_keywords_that_an_error_prints_mend_it(last_price, given):
    prices = cd.example("planted").iloc[:400, :2].copy()
    prices.iloc[-1, 0] *= last_price
    error = refusal(cd.analyze, prices, **given)
    assert error.remedies
    for remedy in error.remedies:
        assert remedy.keywords in str(error)
        assert remedy.keywords not in error.message
        assert len(cd.analyze(prices, **given | passed(remedy)).dates)


def test_a_reading_error_names_its_keywords_once_even_after_a_trip_to_a_worker(ambiguous):
    error = pickle.loads(pickle.dumps(refusal(cd.read_prices, ambiguous)))
    assert str(error).count('date_order="day-first"') == 1
    assert cd.read_prices(ambiguous, **passed(error.remedies[0])).index[0].month == 2


def test_the_command_line_shows_flags_whatever_the_message_holds(ambiguous, capsys):
    with pytest.raises(SystemExit):
        main(["read", str(ambiguous)])
    said = capsys.readouterr().err
    assert ": --date-order day-first" in said
    assert "date_order" not in said


def test_the_page_shows_the_whole_message_and_buttons(ambiguous):
    error = refusal(cd.read_prices, ambiguous)
    shown = str(problem(error))
    assert "Say which comes first." in shown
    assert error.remedies[0].label in shown
    assert "date_order=" not in shown
