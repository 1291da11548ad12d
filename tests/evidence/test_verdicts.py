import numpy as np
import pandas as pd
import pytest

from causaldash.evidence.verdicts import judge_whole_sample


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("lead", ["agrees", "agrees", "missed"]),
        ("lead or clock", ["agrees", "agrees", "missed"]),
        ("clock", ["not confirmed", "not confirmed", "no evidence"]),
        ("no evidence", ["not confirmed", "not confirmed", "no evidence"]),
        (None, ["not checked", "not confirmed", "no evidence"]),
    ],
)
def test_a_whole_sample_answer_never_outranks_the_links_verdict(link, expected):
    answers = pd.DataFrame({"p_value": [1e-9, 0.03, 0.5, np.nan]})
    links = pd.DataFrame({"verdict": [link] * 4}) if link else None
    assert judge_whole_sample(answers, links)["verdict"].tolist() == [*expected, "untestable"]
