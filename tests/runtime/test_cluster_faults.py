"""A scheduler that is lost at an awkward moment."""

from unittest.mock import Mock

import distributed
import pytest
from distributed.comm import CommClosedError

import causaldash as cd
from causaldash.runtime.execution import run_tasks


@pytest.mark.parametrize("answers", [[], [{"worker": 1}]], ids=["on connecting", "while waiting"])
@pytest.mark.parametrize("error", [CommClosedError(), OSError("Timed out trying to connect")])
def test_before_its_client_has_noticed(monkeypatch, answers, error):
    client = Mock(status="running", nthreads=Mock(side_effect=[*answers, error]))
    client.submit.return_value.done.return_value = False
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: client)
    with pytest.raises(cd.InputError, match="went away"), cd.running(scheduler="a stand-in"):
        list(run_tasks(abs, [1, 2], "Anything"))
