"""Rows of bare numbers under a header."""

from logbridge.scanning import vocabulary
from logbridge.scanning.columns import aligned
from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled, number
from logbridge.scanning.shapes import without_header
from logbridge.sources import Line
from logbridge_adapters.sources.console.generic._groups import (
    MAX_HEADER_CHARACTERS,
    NO_HEADER,
    Groups,
)
from logbridge_adapters.sources.console.generic._scores import Scores

_CELL_BORDERS = (r" {0,2}[|│┃]\s*", r" {0,2}\t\s*", r" {0,2}[,;]\s*", r"\s{2,}", r"[\s|│┃]+")
_TITLE_BORDER = r"\s{2,}|[\t|│┃]"
_ANY_BORDER = r"[\s|│┃,;]+"
_EDGES = " \t|│┃#"
_SPEAKER = r"^[a-z_]{2,40}: (?=[^:=|]*+\|[^:=]*+$)"  # the function that logged it
_MARK = r"(?<=[\d%s])[\s|│┃]\D{1,40}$"  # such as `*` or `<- best`, after the last cell
# Several numbers that are not one list, or the first word of a remark in brackets
_NO_CELL = r"(?!\[[^\]]*+\]$).*?\d[\s|]++[-\d]|\(\d[\d.]*+$"
_OPENING_WORD = (
    r"[A-Za-z]{2,10}(?=[\s|│┃]++\d(?>[^A-Za-df-z]|(?i:nan|inf))*+$)"  # `train`, and numbers
)


class Tables:
    def __init__(self) -> None:
        self._headers: dict[int, list[str]] = {}
        """The latest header for each width, as its words can be divided in several ways."""
        self._titles = self._header = ""
        self._has_one_row = False
        """Among the epochs, rows with no counter are a summary unless their header comes again."""
        self._scores = Scores()
        self._groups = Groups()

    def spell_out(self, text: str, line: Line, *, is_amid_epochs: bool) -> str:
        """A message that is a table's row, as `name: cell` pairs. Any other stays as it is."""
        row = compiled(_SPEAKER).sub("", text).strip(_EDGES)
        if "|" in row and (grouped := self._groups.spell_out(text, line)):
            return grouped
        if row.endswith(")") and "|" not in row:  # printed tuples
            row = compiled(r"\(([^(),]*+,[^()]*+)\)").sub(lambda t: t[1].replace(",", " "), row)
        if (scores := self._scores.spell_out(row)) is not None:
            return scores
        opening = compiled(_OPENING_WORD).match(row) if self._headers else None
        if opening and vocabulary.phase(opening[0]) and (named := self._named(row)):
            return f"{opening[0]} | {named.partition(' | ')[2]}"
        if not row[:1].isdigit():
            if _is_header(row, is_amid_epochs=is_amid_epochs):
                row = compiled(r"^(E\s++)#(?=\s)").sub(r"\1step", row)  # as spaCy calls it
                divided = (compiled(border).split(row) for border in reversed(_CELL_BORDERS))
                bare = ([name.strip(" |│┃") for name in names] for names in divided)
                self._headers = {len(names): names for names in bare if len(names) > 1}
                is_new, self._titles, self._header = row != self._header, line.text, row
                self._has_one_row = is_amid_epochs and is_new and not _has_counter(row)
        elif self._headers and line.ending and not compiled(r"[A-Za-z] ?[:=]").search(row):
            unmarked = compiled(_MARK).sub("", row)
            named = self._named(unmarked) or self._with_blanks(line.text) or self._named(row)
            self._headers = {} if named and self._has_one_row else self._headers
            return named or text
        return text

    def _with_blanks(self, row: str) -> str:
        start = len(self._titles) - len(without_header(self._titles))
        titles = self._titles[start:]
        if len(row) > MAX_HEADER_CHARACTERS or compiled(r"\S \S").search(titles):
            return ""  # a name of several words could be several names
        pairs = zip(titles.split(), aligned(titles, row[start:]) or (), strict=False)
        filled = [f"{name}: {cell}" for name, cell in pairs if number(cell) is not None]
        is_row = 2 * len(filled) >= len(titles.split()) and "." in row[start:]
        return " | ".join(filled) if is_row else ""

    def _named(self, row: str) -> str:
        for border in _CELL_BORDERS:
            cells = compiled(border).split(row)
            names = self._headers.get(len(cells))
            if names and not any(map(compiled(_NO_CELL).match, cells)):
                return " | ".join(map("{}: {}".format, names, cells))
        return ""


def _has_counter(header: str) -> bool:
    return any(map(counter_role, compiled(_ANY_BORDER).split(header, 3)[:3]))


def _is_header(text: str, *, is_amid_epochs: bool) -> bool:
    if len(text) > MAX_HEADER_CHARACTERS or compiled(NO_HEADER).search(text):
        return False
    if _has_counter(text):
        names = compiled(_ANY_BORDER).split(text)
        is_ruled = len(compiled(_TITLE_BORDER).split(text)) == len(names) > 3
        return vocabulary.is_measure(text) or (is_ruled and names[0].lower() == "epoch")
    if not (is_amid_epochs or "loss" in text.lower()):
        return False
    cells = [cell for cell in compiled(_TITLE_BORDER).split(text) if cell.strip()]
    is_known = vocabulary.is_result if is_amid_epochs else vocabulary.is_measure
    return len(cells) > 1 and all(map(is_known, cells))
