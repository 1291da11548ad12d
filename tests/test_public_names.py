"""``help`` and editors can tell what each public name takes."""

import inspect
import re

import pytest

import causaldash as cd
from causaldash.pipeline.analysis import PreparationKeywords
from causaldash.prices.preparation import Preparation
from causaldash.prices.reading import ReadOptions

KEYWORDS = {"analyze": Preparation.model_fields, "read_prices": ReadOptions.model_fields}


@pytest.mark.parametrize("name", cd.__all__)
def test_every_parameter_is_documented(name):
    public = getattr(cd, name)
    parameters = getattr(public, "model_fields", None) or [
        parameter.name
        for parameter in inspect.signature(public).parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    for parameter in [*parameters, *KEYWORDS.get(name, ())]:
        assert re.search(rf"^ +{parameter}: \S|``{parameter}``", public.__doc__, re.M), parameter


def test_editors_know_every_keyword_of_analyze():
    assert {"transform", *PreparationKeywords.__annotations__} == set(Preparation.model_fields)
