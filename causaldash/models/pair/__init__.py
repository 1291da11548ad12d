"""One pair in depth: the response to a move, the worth of a forecast, and long-run ties."""
