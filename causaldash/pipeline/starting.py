"""What examples and new data start with in the page and on the command line: steady links.

The options' own defaults stay the papers', so that scripts and stored settings keep their results.
"""

from causaldash.methods.base import SignificanceTest
from causaldash.pipeline.settings import Settings
from causaldash.prices.examples import describe_example

MOST_SERIES_UNFOCUSED = 6
"""With more, patterns of all links stop repeating."""


def with_steady_links(settings: Settings, steady: bool = True) -> Settings:
    """Unchanged if the method is no test."""
    is_test = isinstance(settings.method, SignificanceTest)
    return settings.changed({"method": {"steady": steady}}) if is_test else settings


def example_settings(name: str) -> Settings:
    return with_steady_links(Settings(source={"example": name}).changed(describe_example(name).settings))
