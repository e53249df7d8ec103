"""Keep to `--max-rate`."""

import time


class Pace:
    def __init__(self, points_a_second: float | None) -> None:
        self._rate = points_a_second
        self._free_at = 0.0

    def batch(self, most_points: int) -> int:
        """No one write holds more than a second's worth."""
        return min(most_points, max(1, int(self._rate))) if self._rate else most_points

    def spend(self, points: int) -> None:
        """Wait until the points before these have had their time."""
        if self._rate:
            time.sleep(max(0.0, self._free_at - time.monotonic()))
            self._free_at = time.monotonic() + points / self._rate
