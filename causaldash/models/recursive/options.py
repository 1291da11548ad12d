"""The options of the recursive Granger tests."""

from pydantic import Field

from causaldash.core.options import Options


class RecursiveOptions(Options):
    """The model and the bootstrap of the forward, rolling and recursive tests."""

    lag: int = Field(2, ge=1, le=24, title="Lags tested", description="Past values of the source.")
    extra_lags: int = Field(0, ge=0, le=2, title="Extra lags", description="Not tested; 1 for levels.")
    window: int | None = Field(
        None, ge=1, title="Shortest stretch", description="Values; by default a fifth."
    )
    levels: bool = Field(
        False, title="Test levels", description="Logs in place of returns, values in place of differences."
    )
    trend: bool = Field(False, title="Trend", description="Fit a straight line in time.")
    controls: bool = Field(True, title="Controls", description="Include the other series' lags.")
    robust: bool = Field(False, title="Robust errors", description="White's (HC0). Much slower.")
    hold: int | None = Field(
        None,
        ge=1,
        title="Hold the 5% over",
        description="Stata's tvgc uses 12 periods.",
    )
    draws: int = Field(199, ge=19, le=9999, title="Draws", description="Samples in the bootstrap.")
    seed: int = Field(0, ge=0, title="Seed", description="The same seed gives the same draws.")
