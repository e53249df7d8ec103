"""Text that was copied from a terminal's screen, where long lines take several rows."""

import pytest

from logbridge.reading.lines import clean_lines

NAMES = ("loss_classifier", "loss_box_regression", "loss_objectness", "loss_proposals", "total")
LINES = [
    f"[train] iteration {7**n}  "
    + "  ".join(
        f"{name}: {1 / (n + k + 2):.{1 + (n * k) % 9}f}" for k, name in enumerate(NAMES * 2)
    )
    for n in range(12)
]


def screen(lines, width):
    rows = (line[at : at + width] for line in lines for at in range(0, len(line), width))
    return "".join(f"{row.rstrip()}\n" for row in rows)


def texts(*chunks):
    return [line.text for line in clean_lines(chunks)]


@pytest.mark.parametrize("width", [80, 120, 177])
def test_rows_are_joined(width):
    assert texts(screen(LINES, width)) == LINES


def test_a_line_that_ends_at_the_edge_stays_apart():
    lines = [*LINES[:6], "x" * 80, *LINES[6:]]
    assert texts(screen(lines, 80)) == lines


def test_rows_are_joined_across_chunks_and_keep_their_numbers():
    text = screen(LINES, 80)
    cut = text.rindex("\n", 0, -2)
    lines = list(clean_lines([text[: cut + 1], text[cut + 1 :]]))
    assert [line.text for line in lines] == LINES
    assert lines[-1].number == text.count("\n")


def test_an_unended_last_row_leaves_its_line_unended():
    *_, last = clean_lines([screen(LINES, 80)[:-1]])
    assert (last.text, last.ending) == (LINES[-1], "")


def test_lines_that_were_cut_off_at_a_width_stay_apart():
    lines = [line.lstrip("[")[:80].rstrip() for line in LINES]
    assert texts("".join(f"{line}\n" for line in lines)) == lines


def test_endless_full_rows_make_no_endless_line():
    found = texts(screen([*LINES, "y" * 80 + "x" * 80 * 2499], 80))
    assert list(map(len, found[len(LINES) :])) == [80_000, 80_000, 40_000]
