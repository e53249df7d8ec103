"""However `strftime` spells a time, it dates the run, and none of its digits is a step."""

from datetime import UTC, datetime, timedelta

import pytest

from logbridge.events import Clock
from logbridge.reading.clocks import parse_time, time_in_name

TIMES = [datetime(2023, 4, 17, 13, 2, 3, tzinfo=UTC) + timedelta(seconds=377 * n) for n in range(6)]
LOSSES = [0.95, 0.85, 0.75, 0.65, 0.55, 0.45]
YEAR_FIRST = [
    *("%Y%m%d_%H%M%S", "%Y%m%d%H%M%S", "%Y%m%d-%H%M", "%Y%m%d_%H%M", "%Y%m%d-%H:%M:%S"),
    *("%Y_%m_%d_%H_%M_%S", "%Y_%m_%d_%H%M%S", "%Y-%m-%d_%H-%M", "%Y-%m-%d-%H-%M"),
    *("%Y.%m.%d-%H.%M.%S", "%Y-%m-%d_%Hh%Mm%Ss", "%Y-%b-%d-%H:%M:%S"),
]
WHOLE = [
    *YEAR_FIRST,
    *("%Y%m%d %H%M%S", "%Y-%m-%d %H_%M_%S", "%Y-%m-%d %H.%M.%S", "%Y %b %d %H:%M:%S"),
    *("%Y. %m. %d. %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%d-%b-%y %H:%M:%S", "%y/%m/%d %H:%M:%S"),
    *("%y-%m-%d-%H-%M-%S", "%y%m%d_%H%M%S", "%d-%m-%Y_%H-%M-%S", "%m_%d_%Y_%H_%M_%S"),
]


def headed(header, spelling):
    lines = zip(TIMES, LOSSES, strict=True)
    return "".join(f"{header.format(f'{at:{spelling}}')}loss: {loss}\n" for at, loss in lines)


def points(run):
    return {name: (list(one.steps), list(one.values)) for name, one in run.series.items()}


def minute(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%F %R}"


@pytest.mark.parametrize("header", ["[{}] ", "{} ", "{}: "])
@pytest.mark.parametrize("spelling", WHOLE)
def test_in_a_header(read, spelling, header):
    [run] = read(headed(header, spelling))
    assert points(run) == {"loss": ([1, 2, 3, 4, 5, 6], LOSSES)}
    assert list(map(minute, run.series["loss"].times)) == [f"{at:%F %R}" for at in TIMES]


@pytest.mark.parametrize("spelling", ["%H_%M_%S", "%m%d_%H%M%S", "%m-%d %H:%M", "%m%d %I:%M:%S %p"])
def test_in_a_header_with_no_year(read, spelling):
    [run] = read(headed("[{}] ", spelling), start_time=datetime(2023, 4, 17, 13, tzinfo=UTC))
    assert points(run) == {"loss": ([1, 2, 3, 4, 5, 6], LOSSES)}
    assert list(map(minute, run.series["loss"].times)) == [f"{at:%F %R}" for at in TIMES]


@pytest.mark.parametrize("spelling", ["%H-%M-%S", "%m-%d-%H-%M-%S", "%A, %d %B %Y %H:%M:%S"])
def test_no_field_becomes_a_step_or_a_series(read, spelling):
    assert points(read(headed("[{}] ", spelling))[0]) == {"loss": ([1, 2, 3, 4, 5, 6], LOSSES)}


@pytest.mark.parametrize(
    ("opening", "spelling"),
    [
        *(("start time: {}", spelling) for spelling in WHOLE),
        *(("Saving results to runs/exp_{}", spelling) for spelling in YEAR_FIRST),
        ("A small model on a small corpus, pretraining started {}", "%F %T"),
    ],
)
def test_before_training(read, opening, spelling):
    [run] = read(opening.format(f"{TIMES[0]:{spelling}}\n") + headed("", ""))
    assert (run.time_kind, minute(run.start)) == ("derived", "2023-04-17 13:02")


def test_an_open_order_is_warned_of_and_can_be_given(read):
    text = "start time: 03-04-2023_13-02-03\n" + headed("", "")
    [guessed], [given] = read(text), read(text, date_order="dmy")
    assert (minute(guessed.start), minute(given.start)) == ("2023-03-04 13:02", "2023-04-03 13:02")
    assert [any(note.warning for note in run.notes) for run in (guessed, given)] == [True, False]


def test_a_stamp_in_a_path_does_not_settle_the_order_of_other_dates(read):
    [run] = read("Loading a/24-04-27-01-48-27\n" + headed("[{}] ", "10/11/23 %H:%M:%S"))
    assert minute(run.start) == "2023-10-11 13:02"


def test_a_large_count_is_no_stamp(read):
    [run] = read("".join(f"step {n} tokens 20230417130{n} loss 0.{n}\n" for n in (1, 2, 3)))
    assert list(run.series["tokens"].values) == [202304171301, 202304171302, 202304171303]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [("run 2024-03-04 050607", 18367), ("2024_03_04_05_06-a", 18360), ("v2-20240304-0506", 18360)],
)
def test_in_a_name(name, seconds):
    assert time_in_name(name) == Clock(2024, 3, 4, seconds)


@pytest.mark.parametrize("line", ["[0{n}10 00:01:1{n}] ", "130{n}10 12:00:0{n} "])
def test_a_step_and_its_elapsed_time_are_no_stamp(read, line):
    [run] = read("".join(f"{line.format(n=n)}loss 0.{n}\n" for n in range(1, 7)))
    assert [step % 1000 for step in run.series["loss"].steps] == [*range(110, 710, 100)]


@pytest.mark.parametrize(
    ("text", "time"),
    [("2023-04-07_13-02", Clock(2023, 4, 7, 46920)), ("2001-09-08T20:46-05:00", 999999960)],
)
def test_a_minute_is_no_zone_and_a_zone_no_second(text, time):
    assert parse_time(text) == time


@pytest.mark.parametrize(
    "header",
    [
        "[2024-03-07] [09:05:03]",
        "2024-03-07 - 09:05:03 |",
        "2024-03-07 at 09:05:03 |",
        "2024-03-07 17:05:03 UTC+08:00",
        "[09:05:03 2024-03-07]",
        "09:05:03, Mar 7 2024",
        "2024-3-7 9:5:3",
        "[I 240307 09:05:03 train:88]",
        "[INFO] [1709802303.000000]:",
    ],
)
def test_rarer_headers(read, header):
    [run] = read("".join(f"{header} Epoch {n} loss: 0.{n}5\n" for n in (1, 2, 3)))
    assert run.start == datetime(2024, 3, 7, 9, 5, 3, tzinfo=UTC).timestamp()
    assert list(run.series) == ["loss"]


def test_dates_after_their_times_settle_the_order_of_day_and_month(read):
    [run] = read("".join(f"[09:05:03 {n}/03/2024] Epoch {n} loss: 0.{n}\n" for n in (11, 12, 13)))
    assert run.start == datetime(2024, 3, 11, 9, 5, 3, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "opening",
    [
        "Thu  7 Mar 09:05:03 GMT 2024",
        "Training started on 2024-03-07 at 09:05:03",
        "Date              = Thu Mar  7 09:05:03 UTC 2024",
        "Time is Thu Mar  7 09:05:03 UTC 2024",
        "Run name: resnet18_20240307_090503",
    ],
)
def test_rarer_dated_lines(read, opening):
    [run] = read(f"{opening}\n" + "".join(f"Epoch {n} loss: 0.{n}5\n" for n in (1, 2, 3)))
    assert run.start == datetime(2024, 3, 7, 9, 5, 3, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("header", ["INFO - {}: ", "INFO     {}  ", "[INFO] [{}] "])
def test_a_time_of_day_after_the_level(read, header):
    [run] = read(headed(header, "%H:%M:%S"), start_time=TIMES[0])
    assert list(run.series["loss"].times) == [at.timestamp() for at in TIMES]
