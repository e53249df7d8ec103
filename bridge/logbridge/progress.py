"""How long work tells whoever is watching."""

from logbridge.report import Result


class Progress:
    """Hears nothing by default; the command line overrides it."""

    def writing(self, name: str, points: int) -> None:
        """This many points of a run are about to be sent."""

    def wrote(self, points: int) -> None:
        pass

    def finished(self, result: Result) -> None:
        pass
