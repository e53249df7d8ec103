"""How long work tells whoever is watching."""

from logbridge.report import Result


class Progress:
    """Hears nothing by default; the command line overrides it."""

    def found(self, logs: int) -> None:
        """The walk has found this many so far. Files that are read together count as one."""

    def planned(self, logs: int) -> None:
        """The walk is over, and this many are to be done."""

    def advanced(self) -> None:
        """One of the planned logs is done, with all its runs."""

    def writing(self, name: str, points: int) -> None:
        """This many points of a run are about to be sent."""

    def wrote(self, points: int) -> None:
        pass

    def finished(self, result: Result) -> None:
        pass
