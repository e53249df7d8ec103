"""The suite that every sink passes, on real servers."""

import pytest

from logbridge.testing import SinkConformance
from places import MlflowPlace

pytestmark = pytest.mark.slow


class TestServer(SinkConformance):
    examples = 2

    @pytest.fixture
    def new_place(self, server):
        return lambda: MlflowPlace(server.url)


class TestGuardedServerOnPostgres(SinkConformance):
    examples = 2

    @pytest.fixture
    def new_place(self, guarded_server, login):
        return lambda: MlflowPlace(guarded_server.url)
