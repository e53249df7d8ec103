"""Event files as a source: framing, damage, and runs that spread over folders."""

import io
import math
import shutil
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

import logbridge
from event_files import scalar, write_events
from fixture_logs import FIXTURES, points
from logbridge_adapters._tfrecord import CorruptRecord, TornRecord, frame, records

T = 1_700_000_000
CURVE = [scalar("loss", step, 8 - step, T + step) for step in range(1, 6)]
RECORD_BYTES = len(frame(CURVE[0].SerializeToString()))


def steps(run):
    return list(run.series["loss"].steps)


def notes(run):
    return "\n".join(map(str, run.notes))


def test_framing_matches_tensorflows():
    assert frame(b"").hex() == "000000000000000029039807d8ea82a2"


def test_records_name_the_offset_of_a_fault():
    data = frame(b"one") + frame(b"two")
    with pytest.raises(TornRecord) as torn:
        list(records(io.BytesIO(data[:-1])))
    with pytest.raises(CorruptRecord) as corrupt:
        list(records(io.BytesIO(data.replace(b"two", b"twa"))))
    assert torn.value.offset == corrupt.value.offset == len(frame(b"one"))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b/ü", "\x15" * 200]),
            st.integers(-(2**63), 2**63 - 1) | st.integers(0, 200),
            st.floats(width=32, allow_nan=False),
        ),
        min_size=1,
        unique_by=lambda point: point[1],
    )
)
def test_reads_what_tensorboard_reads(tmp_path_factory, written):
    events = [scalar(*point, T + n / 7) for n, point in enumerate(written)]
    path = write_events(tmp_path_factory.mktemp("run"), T, events)
    wanted = {}
    for event in LegacyEventFileLoader(str(path)).Load():
        for value in event.summary.value:
            point = event.step, value.simple_value, event.wall_time
            wanted.setdefault(value.tag, []).append(point)
    (run,) = logbridge.read(path)
    assert {name: list(series) for name, series in run.series.items()} == wanted


def test_a_file_cut_at_any_byte_gives_its_whole_records(tmp_path):
    path = write_events(tmp_path, T, CURVE)
    data = path.read_bytes()
    for lost in range(1, 4 * RECORD_BYTES):
        path.write_bytes(data[:-lost])
        (run,) = logbridge.read(path, options=logbridge.Options(strict=True))
        assert steps(run) == [1, 2, 3, 4, 5][: -math.ceil(lost / RECORD_BYTES)]


@pytest.mark.parametrize(
    ("byte", "kept", "said"),
    [(20, [1, 2, 4, 5], "a damaged record was skipped"), (0, [1, 2], "the rest of it was skipped")],
)
def test_damage_is_reported_with_its_offset(tmp_path, byte, kept, said):
    path = write_events(tmp_path, T, CURVE)
    data = bytearray(path.read_bytes())
    third = len(data) - 3 * RECORD_BYTES
    data[third + byte] ^= 1
    path.write_bytes(data)
    (run,) = logbridge.read(path)
    assert steps(run) == kept
    assert said in notes(run)
    assert f"byte {third}" in notes(run)
    with pytest.raises(logbridge.InputError, match="--strict"):
        logbridge.read(path, options=logbridge.Options(strict=True))


def test_a_record_that_is_no_event_is_skipped(tmp_path):
    path = write_events(tmp_path, T, CURVE[:1])
    path.write_bytes(path.read_bytes() + frame(b"\xff" * 9) + frame(CURVE[1].SerializeToString()))
    (run,) = logbridge.read(path)
    assert steps(run) == [1, 2]
    assert "no event" in notes(run)


def test_a_huge_stated_length_is_only_a_torn_record(tmp_path):
    import google_crc32c

    length = struct.pack("<Q", 2**31)
    crc = google_crc32c.value(length)
    masked = ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
    path = write_events(tmp_path, T, CURVE)
    path.write_bytes(path.read_bytes() + length + struct.pack("<I", masked) + b"short")
    assert steps(*logbridge.read(path)) == [1, 2, 3, 4, 5]


def test_what_is_not_carried_is_counted():
    (run,) = logbridge.read(FIXTURES / "tfevents/tf2-mixed")
    assert notes(run).splitlines() == [
        f"{kind} were left out" for kind in ("images", "histograms", "texts")
    ]


def test_the_run_starts_when_its_first_file_was_opened(tmp_path):
    write_events(tmp_path, T - 30, CURVE[:2])
    write_events(tmp_path, T + 2.5, CURVE[2:])
    (run,) = logbridge.read(tmp_path)
    assert (run.start, run.end, steps(run)) == (T - 30, T + 5, [1, 2, 3, 4, 5])


@pytest.mark.parametrize("case", ["keras-fit", "pytorch-charts"])
def test_one_file_reads_as_it_does_within_its_folder(case):
    (whole,) = logbridge.read(FIXTURES / "tfevents" / case)
    parts = [logbridge.read(file) for file in (FIXTURES / "tfevents" / case).glob("*/*tfevents*")]
    assert len(parts) > 1
    for (part,) in parts:
        assert part.name == case
        assert points(part).items() <= points(whole).items()


def test_a_log_directory_gives_a_run_for_each_folder(tmp_path):
    for name in ("loss_v1", "loss_v2", "test"):
        write_events(tmp_path / name, T, CURVE)
    assert [(run.name, steps(run)) for run in logbridge.read(tmp_path)] == [
        (name, [1, 2, 3, 4, 5]) for name in ("loss_v1", "loss_v2", "test")
    ]


@pytest.mark.parametrize(
    ("training", "other", "name"),
    [("train", "test", "test/loss"), (".", "eval", "eval/loss"), (".", "loss/val", "loss/val")],
)
def test_other_layouts_of_one_run(tmp_path, training, other, name):
    write_events(tmp_path / training, T, CURVE)
    write_events(tmp_path / other, T + 1, CURVE[-1:])
    (run,) = logbridge.read(tmp_path)
    assert {name: len(series) for name, series in run.series.items()} == {"loss": 5, name: 1}


def test_split_keeps_each_launchs_validation_with_it(tmp_path):
    for start in (T, T + 100):
        for folder in ("train", "validation"):
            events = [scalar("loss", n, start + n - T, start + n + 1) for n in range(2)]
            write_events(tmp_path / folder, start, events)
    runs = logbridge.read(tmp_path, options=logbridge.Options(on_restart="split"))
    assert [list(run.series["val/loss"].values) for run in runs] == [[0, 1], [100, 101]]


def test_files_that_tensorboard_would_not_load_are_runs_of_their_own(tmp_path):
    path = write_events(tmp_path / "source", T, CURVE)
    (tmp_path / "saved").mkdir()
    for name in ("adam", "sgd"):
        shutil.copy(path, tmp_path / "saved" / name)
    assert [run.name for run in logbridge.read(tmp_path / "saved")] == ["adam", "sgd"]
