"""The conformance suite that every sink passes. It needs pytest and Hypothesis.

class TestMySink(SinkConformance):
    @pytest.fixture
    def new_place(self):
        return MyPlace  # called once for each empty experiment that a test needs
"""

import pytest

pytest.register_assert_rewrite(
    *(f"{__name__}.{module}" for module in ("scene", "identity", "growth", "content", "survival"))
)

from logbridge.testing.content import ContentCases  # noqa: E402
from logbridge.testing.growth import GrowthCases  # noqa: E402
from logbridge.testing.identity import IdentityCases  # noqa: E402
from logbridge.testing.memory import MemoryPlace, MemorySink  # noqa: E402
from logbridge.testing.place import HeldRun, Place  # noqa: E402
from logbridge.testing.survival import SurvivalCases  # noqa: E402

__all__ = ["HeldRun", "MemoryPlace", "MemorySink", "Place", "SinkConformance"]


class SinkConformance(IdentityCases, GrowthCases, ContentCases, SurvivalCases):
    """Subclass it, and give it a `new_place` fixture."""
