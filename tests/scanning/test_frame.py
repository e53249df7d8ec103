"""The rules that every console format shares, seen through two of them."""

from datetime import UTC, datetime

import pytest

import logbridge

TRACEBACK = 'Traceback (most recent call last):\n  File "train.py", line 3\n'


def line(step, loss, prefix=""):
    return f"{prefix}iter {step}: loss {loss}, time 1ms\n"


def losses(run):
    return [(step, value) for step, value, _ in run.series["loss"]]


def notes(run):
    return " ".join(map(str, run.notes))


@pytest.mark.parametrize(
    "prefix", ["2024-03-13T10:00:00Z ", "[2024-03-13 10:00:00,000] ", "13/03/2024 10:00:00 - "]
)
def test_a_row_has_its_lines_clock(read, prefix):
    [run] = read(line(1, 2, prefix))
    assert run.series["loss"].times[0] == datetime(2024, 3, 13, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("header", "dates", "options", "month", "is_guess"),
    [
        ("[{} 10:00:00] ", ["12/09/24", "13/09/24"], {}, 9, False),
        ("[{} 10:00:00] ", ["12/09/24"], {}, 12, False),
        ("INFO - {} 10:00:00 - 0:00:05 - ", ["09/02/20"], {}, 9, False),
        ("{} 10:00:00 ", ["09/02/20"], {}, 9, True),
        ("{} 10:00:00 ", ["03-04-2024", "04-04-2024"], {}, 4, False),
        ("{} 10:00:00 ", ["03/04/2024", "03/05/2024"], {}, 3, False),
        ("{} 10:00:00 - INFO - ", ["03/04/2024"], {}, 3, False),
        ("{} 10:00:00 ", ["03/04/2024"], {}, 3, True),
        ("{} 10:00:00 ", ["03/04/2024"], {"date_order": "dmy"}, 4, False),
        ("{} 10:00:00 ", ["03-04-24", "04-04-24"], {}, 4, False),
    ],
)
def test_day_or_month_first(read, header, dates, options, month, is_guess):
    # The date that settles it comes long after the log's opening.
    dated = [dates[0]] * 3000 + dates[1:]
    lines = (line(n, n + 0.5, header.format(date)) for n, date in enumerate(dated))
    [run] = read("".join(lines), **options)
    assert datetime.fromtimestamp(run.start, UTC).month == month
    assert ("--date-order" in notes(run)) == is_guess


@pytest.mark.parametrize(
    ("dates", "options", "day", "is_guess"),
    [
        (["23-08-02"], {}, "2023-08-02", False),
        (["23-08-21", "23-08-22"], {}, "2023-08-21", False),
        (["23/08/21", "24/08/21"], {}, "2021-08-23", False),
        (["31/03/24", "01/04/24"], {}, "2024-03-31", False),
        (["23-08-21"], {}, "2023-08-21", True),
        (["23-08-21"], {"date_order": "dmy"}, "2021-08-23", False),
    ],
)
def test_year_or_day_first(read, dates, options, day, is_guess):
    lines = (line(n, n + 0.5, f"{date} 10:00:00 ") for n, date in enumerate(dates[:1] * 3 + dates))
    [run] = read("".join(lines), **options)
    assert datetime.fromtimestamp(run.start, UTC).isoformat() == f"{day}T10:00:00+00:00"
    assert ("--date-order" in notes(run)) == is_guess


def test_a_patterns_timestamp_has_the_logs_date_order(read):
    text = "at 03/04/2024 10:00:00 #1 0.5\nat 13/04/2024 10:00:00 #2 0.4\n"
    [run] = read(text, pattern=["at {timestamp} #{step} {loss}"])
    assert run.start == datetime(2024, 4, 3, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(("again", "runs"), [(540, 2), (54_000, 1)])
def test_a_launch_that_begins_too_early_for_a_checkpoint_is_a_new_run(read, again, runs):
    launches = ((110, 230, 900_000), (again, again + 10))
    text = ("nohup: ignoring input\n" + "".join(line(n, 1 / n) for n in one) for one in launches)
    assert len(read("".join(text))) == runs


def test_a_series_follows_one_rank_whichever_is_ahead(read):
    order = [(1, 0, 3.0), (1, 1, 3.5), (2, 1, 2.5), (3, 1, 1.5), (2, 0, 2.0), (3, 0, 1.0)]
    text = "".join(line(step, loss, f"[rank{rank}]: ") for step, rank, loss in order)
    [run] = read(text)
    assert losses(run) == [(1, 3), (2, 2), (3, 1)]
    assert "rank 0" in notes(run)
    assert losses(read(text, rank="1")[0]) == [(1, 3.5), (2, 2.5), (3, 1.5)]
    with pytest.raises(logbridge.InputError, match="one of 0, 1"):
        read(text, rank="7")


def test_a_placeholder_never_becomes_the_curve(read):
    steps = (line(n, 0.0, "[rank0]: ") + line(n, 1 / n, "[rank1]: ") for n in (1, 2))
    [run] = read("[rank0]: up\n[rank1]: up\n" + "".join(steps))
    assert losses(run) == [(1, 1), (2, 0.5)]


def test_another_rank_carries_on_when_the_first_falls_silent(read):
    later = "".join(line(step, 0.5, "[rank1]: ") for step in range(2, 300))
    [run] = read(line(1, 1.5, "[rank0]: ") + later)
    assert [step for step, _ in losses(run)] == list(range(1, 300))


def test_a_rank_that_starts_late_is_no_new_launch(read):
    starts = (f"[rank{r}]: Namespace(lr=0.1)\n" + line(0, 2.5, f"[rank{r}]: ") for r in (0, 1))
    [run] = read("".join(starts))
    assert losses(run) == [(0, 2.5)]


def test_a_fresh_launch_is_a_run_and_a_resumed_one_is_not(read):
    def launch(lr, *steps):
        return f"Namespace(lr={lr})\n" + "".join(line(step, lr) for step in steps)

    crash = "Namespace(typo=1)\n" + TRACEBACK + "KeyError: 'x'\n"
    first, second = read(crash + launch(1, 0, 10) + launch(1, 20, 30) + launch(2, 0, 10))
    assert (len(losses(first)), first.params, first.outcome) == (4, {"lr": 1}, None)
    assert (len(losses(second)), second.params) == (2, {"lr": 2})


@pytest.mark.parametrize(
    "dump",
    [
        "Namespace(lr=0.1, name='a')",
        "INFO - config: {'lr': 0.1, 'name': 'a'}",
        "{'lr': 0.1,\n 'name': 'a'}",
        "{'lr': 0.1,\n 'name': 'a',\nanother process speaks",
        "Config:\nlr = 0.1\nname = 'a'",
        "Configuration:\n  lr: 0.1\n  name: a",
        "---- arguments ----\n  lr ....... 0.1\n  name ..... a\n---- end of arguments ----",
    ],
)
def test_printed_settings_become_parameters(read, dump):
    [run] = read(f"{dump}\n{line(0, 2)}")
    assert run.params == {"lr": 0.1, "name": "a"}


@pytest.mark.parametrize(
    ("ending", "outcome", "error"),
    [
        (TRACEBACK + "RuntimeError: CUDA out of memory\n", "failed", "RuntimeError: CUDA out"),
        (TRACEBACK + "KeyboardInterrupt\n", "killed", "KeyboardInterrupt"),
        (f"{TRACEBACK}OSError: disk\n{TRACEBACK}errors.ChildFailedError:\n", "failed", "OSError"),
        (
            f"{TRACEBACK}KeyError: 1\nDuring handling of the above\n{TRACEBACK}ValueError: 2\n",
            "failed",
            "ValueError: 2",
        ),
        ("slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 10:00 ***\n", "killed", "CANCELLED"),
        (f"Exception ignored in: <function f>\n{TRACEBACK}TypeError: x\n", None, ""),
        (TRACEBACK + "OSError: retrying\n" + line(2, 1), None, ""),
        (line(2, 1).strip() + " " + TRACEBACK + "ValueError: glued\n", "failed", "glued"),
    ],
)
def test_how_a_run_ended(read, ending, outcome, error):
    [run] = read(line(1, 2) + ending)
    assert run.outcome == outcome
    assert error in run.tags.get("logbridge.error", "")


def test_a_crash_before_the_first_step_is_the_reason_for_no_run(read):
    with pytest.raises(logbridge.InputError, match="ImportError: torch"):
        read(TRACEBACK + "ImportError: torch\n", format="nanogpt-console")


def test_a_log_that_stops_inside_a_bar_gives_a_provisional_point(read):
    [run] = read(
        "Epoch 1/3\n2/2 [====] - 1s 5ms/step - loss: 0.9000 - mae: 3.0000\n"
        "Epoch 2/3\n1/9 [=>..] - ETA: 1s - loss: 0.8000 - mae: 2.0000\r"
        "2/9 [=>..] - ETA: 1s - loss: 0.7000 - mae: 1.5"
    )
    assert losses(run) == [(1, 0.9), (2, 0.7)]
    assert list(run.series["mae"].values) == [3, 2]
    assert "step 2, so that point is provisional" in notes(run)


def test_a_line_cut_by_a_capture_loses_its_last_number(read):
    cut = f"step:1 - actor/loss:0.5 - {'x' * 100}:0.123456789".ljust(4096, "1")
    [run] = read(cut + "\n")
    assert list(run.series) == ["actor/loss"]


def test_no_break_spaces_and_bare_carriage_returns_change_nothing(read):
    text = line(1, 2) + line(2, 1).replace(" ", "\xa0") + TRACEBACK + "OSError: disk\n"
    [run] = read(text.replace("\n", "\r"))
    assert (losses(run), run.outcome) == ([(1, 2), (2, 1)], "failed")


def test_a_number_at_the_very_end_is_left_out_with_a_note(read):
    [run] = read(line(1, 2) + "iter 2: loss 1.5")
    assert losses(run) == [(1, 2)]
    assert "its last number was left out (line 2)" in notes(run)


@pytest.mark.parametrize(
    ("earlier", "last", "arrives"),
    [
        (["0.9123", "0.8120"], "0.7345", True),
        (["0.9123", "0.8120"], "0.734", False),
        (["0.91234567890123456"], "0.734567890123456", True),
        (["0.9123"], "nan", True),
        (["2.500e-05"], "1.500e-05", True),
        (["2.500e-05"], "1.500e-0", False),
        (["2.500e+00"], "1.500", False),
        (["0.0002", "0.0001"], "9.8765", False),
    ],
)
def test_an_unended_number_arrives_if_it_is_spelled_like_the_others(read, earlier, last, arrives):
    lines = [f"iter {n}: loss {text}, time 1.00ms, mfu {text}" for n, text in enumerate(earlier)]
    [run] = read("\n".join([*lines, f"iter 9: loss 1.0000, time 1.00ms, mfu {last}"]))
    assert len(run.series["mfu"]) == len(earlier) + arrives
    assert "provisional" in notes(run)
    assert ("last number was left out" in notes(run)) != arrives


def warnings(run):
    return [note.text for note in run.notes if note.warning]


def test_results_that_the_format_does_not_know_are_warned_of(read):
    text = "".join(line(n, 1 / n) + f"probe accuracy: 0.6{n}\n" for n in range(1, 6))
    [[warning]] = map(warnings, read(text))
    assert "`probe accuracy`" in warning
    [asked_for] = read(text, pattern=["iter {step}: loss {loss},"])
    assert not warnings(asked_for)


@pytest.mark.parametrize(
    "extra",
    [
        "current loss: {percent:.1f}%\n",
        "current loss: {loss:.1f}\n",
        "best accuracy: 0.6{n}\n",
        "target accuracy: 0.95\n",
        "Test: [1/2] accuracy: 0.6{n}\nTest: [2/2] accuracy: 0.7{n}\n",
    ],
)
def test_quotes_settings_and_running_values_are_not_warned_of(read, extra):
    [run] = read(
        "".join(
            line(n, 1 / n) + extra.format(n=n, loss=1 / n, percent=100 / n) for n in range(1, 6)
        )
    )
    assert len(losses(run)) == 5
    assert not warnings(run)


def test_nohup_announces_a_launch_in_any_language(read):
    assert len(read(("nohup: 忽略输入\n" + line(1, 2) + line(2, 1)) * 2)) == 2


@pytest.mark.parametrize(
    "between",
    [
        f"{TRACEBACK}RuntimeError: out of memory\n",
        "W0510 run.py:803] Setting OMP_NUM_THREADS environment variable for each process to be 1\n",
    ],
)
def test_a_crash_or_torchrun_shows_a_new_process(read, between):
    launch = line(1, 3) + line(2, 2) + line(3, 1)
    assert [len(losses(run)) for run in read(launch + between + launch)] == [3, 3]
    assert len(read(launch + between + line(3, 1.5) + line(4, 0.5))) == 1


@pytest.mark.parametrize(("start", "year"), [(None, 2021), (datetime(2019, 3, 1), 2019)])
def test_a_start_time_overrules_a_dated_line(read, start, year):
    [run] = read("2021-03-15 09:00:00 up\n" + line(1, 2, "[03/15 10:00:00] "), start_time=start)
    assert datetime.fromtimestamp(run.start, UTC).year == year
    assert ("dated line" in notes(run)) == (start is None)


@pytest.mark.parametrize("opening", ["nohup: ignoring input\n", "Namespace(lr=0.1)\n"])
@pytest.mark.parametrize(("stump", "kept"), [("0.25", []), ("0.2500, time 1", [(3, 0.25)])])
def test_a_launch_can_begin_in_the_line_where_another_was_killed(read, opening, stump, kept):
    launch = opening + line(1, "0.7500") + line(2, "0.5000")
    killed, later = read(
        f"{launch}iter 3: loss {stump}{launch}", pattern=["iter {step}: loss {loss}"]
    )
    assert losses(killed) == [(1, 0.75), (2, 0.5), *kept]
    assert losses(later) == [(1, 0.75), (2, 0.5)]
    assert "cut short" in notes(killed)


@pytest.mark.parametrize(
    ("header", "dates", "options", "day"),
    [
        ("[{} 10:00:00] ", ["28/09"], {}, (9, 28)),
        ("[{} 10:00:00] ", ["12/09", "13/09"], {}, (9, 12)),
        ("{} 10:00:00 ", ["03-04", "04-04"], {}, (4, 3)),
        ("{} 10:00:00 ", ["03/04", "03/05"], {}, (3, 4)),
        ("{} 10:00:00 ", ["03/04"], {}, (3, 4)),
        ("{} 10:00:00 ", ["03/04"], {"date_order": "dmy"}, (4, 3)),
        ("{} 10:00:00 - mmengine - INFO - ", ["03/04"], {"date_order": "dmy"}, (3, 4)),
    ],
)
def test_day_or_month_first_with_no_year(read, header, dates, options, day):
    lines = (line(n, n + 0.5, header.format(date)) for n, date in enumerate(dates[:1] * 3 + dates))
    [run] = read("".join(lines), **options)
    assert datetime.fromtimestamp(run.start, UTC).timetuple()[1:4] == (*day, 10)
