import itertools
import json
import shutil

import pytest
from logbridge_example.shelf import Shelf

from logbridge.testing import HeldRun, SinkConformance


class ShelfPlace:
    remembers_deletions = False

    def __init__(self, folder):
        self.folder = folder

    def open(self):
        return Shelf(self.folder)

    def runs(self):
        return [
            HeldRun(
                **{fact: held[fact] for fact in ("name", "series", "params", "tags", "start")},
                failed=held["outcome"] == "failed",
            )
            for held in (json.loads(path.read_text()) for path in self.folder.glob("*.json"))
        ]

    def delete_runs(self):
        shutil.rmtree(self.folder)


class TestShelf(SinkConformance):
    @pytest.fixture
    def new_place(self, tmp_path):
        numbers = itertools.count()
        return lambda: ShelfPlace(tmp_path / f"shelf-{next(numbers)}")
