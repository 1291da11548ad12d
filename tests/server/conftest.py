import pytest

from tests.support.servers import serving
from tests.support.toy import TOY


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Room for one job of each length, so that the next has to wait."""
    with serving(tmp_path_factory.mktemp("server"), TOY, CAUSALDASH_JOBS="1") as running:
        yield running
