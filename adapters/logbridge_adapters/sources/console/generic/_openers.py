"""The lines that announce a launch whatever the steps do, and so can be known before them."""

from logbridge.scanning.announcements import announces_a_launch
from logbridge.scanning.arguments import printed_arguments
from logbridge.scanning.numbers import compiled

_OPENING_WORDS = 3


class Openers:
    """Each epoch can echo a command or the settings of its test, so they must be the first's."""

    def __init__(self) -> None:
        self._of_the_first: set[tuple[str, ...]] = set()

    def include(self, text: str, *, is_first: bool) -> bool:
        if "Namespace(" in text:
            words = tuple(printed_arguments(text))
        elif announces_a_launch(text):
            words = tuple(compiled(r"[A-Za-z]++").findall(text)[:_OPENING_WORDS])
        else:
            return False
        if is_first:
            self._of_the_first.add(words)
        return words in self._of_the_first or text.startswith("nohup: ")
