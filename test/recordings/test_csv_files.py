"""Files as people save them give the same result as clean ones."""

import bz2
import gzip
import os
from pathlib import Path

import numpy as np
import pytest

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.reader import read_recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.settings import Settings

NAN = np.nan
TIMES = [n / 10 for n in range(8)]
VALUES = [[1.5, 2500.25], [-0.125, NAN], [3.0, -1200.5], [0.75, 12.0]] * 2
HEADER = "t,speed,force\n"
BODY = "".join(f"{t},{a},{b}\n".replace("nan", "") for t, (a, b) in zip(TIMES, VALUES, strict=True))
CLEAN = HEADER + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(change, text=CLEAN):
    return "".join(change(n, line) + "\n" for n, line in enumerate(text.splitlines()))


@pytest.fixture
def read(tmp_path):
    def read(text, ignore=(), model=None, time=None, name="run.csv", **settings):
        (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        request = Request(Settings().updated(settings), ignore, model=model, time=time)
        return read_recording(path, request)

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("2500", "2.500").replace("1200", "1.200"),
    "commas between thousands": CLEAN.replace("2500.25", '"2,500.25"'),
    "quoted decimal commas": each_line(lambda _, s: '"' + s.replace(";", '","') + '"', EUROPEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "spaces between cells": CLEAN.replace(",\n", ",nan\n").replace(",", " "),
    "aligned columns": each_line(lambda _, s: "".join(f"{c:>10}" for c in s.split(","))),
    "comments": "# made by hand\n# t speed force\n# 8 rows\n" + BODY.replace(",", " "),
    "comments among the rows": each_line(lambda n, s: s + "\n# a, b, c, d, e" * (n in (0, 4))),
    "a lone word at the end": CLEAN + "*** end ***\n",
    "zeros after a power cut": CLEAN + "\0" * 99,
    "totals in another language": CLEAN + "Summe,10.25,2624.5\n",
    "totals and means": CLEAN + "Total,10.25,2624.5\nMean:,1.3,437.4\n,,\n",
    "bookkeeping": each_line(
        lambda n, s: (
            s + (f",{n % 3}" * 4 if n else ",covariance0,task_index,imu_dt,timestamp_sample")
        )
    ),
    "line breaks in quotes": each_line(lambda n, s: s + (',"up\ndown"' if n else ',"my\nnote"')),
    "upper case": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , "),
    "title": "Run 7; left wheel, cold\n\n" + CLEAN,
    "padded title": "Run 7,,\n2024,,\n,,\n" + CLEAN,
    "settings above the header": "robot,husky,two\nrate,10,20\n" + CLEAN,
    "blank rows": each_line(lambda n, s: s + ("\n", "\n,,", "\n ")[n % 3]),
    "short rows": each_line(lambda _, s: s.rstrip(",")),
    "trailing separators": each_line(lambda _, s: s + ","),
    "words for missing": CLEAN.replace(",\n", ",#N/A\n", 1).replace(",\n", ",NaN\n"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "text column": each_line(lambda n, s: s + (',"it\'s a; b, c"' if n else ",note")),
    "text in another encoding": each_line(lambda n, s: s + (",é" if n else ",n")).encode("cp1252"),
    "index from pandas": each_line(lambda n, s: f"{n - 1 if n else ''},{s}"),
    "counter": each_line(lambda n, s: f"{s},{n + 40 if n else 'frame'}"),
    "comment mark": "# " + CLEAN,
    "repeated header": each_line(lambda n, s: s + "\nt,speed,force" * (n == 4)),
    "total": CLEAN + "Total,10.25,2624.5\n",
    "time with a unit": CLEAN.replace("t,", "Time (s),", 1),
    "milliseconds": each_line(
        lambda n, s: f"{(n - 1) * 100 if n else 'time_ms'},{s.split(',', 1)[1]}"
    ),
    "a row of units": HEADER + "s,1,-\n" + BODY,
    "a row of units with milliseconds": each_line(
        lambda n, s: f"{(n - 1) * 100},{s.split(',', 1)[1]}" if n else s + "\n[ms],[m/s],[N]"
    ),
    "a title that names a time": "Time,noon,\n" + CLEAN,
    "a logger's name for the time": CLEAN.replace("t,", "log_time,", 1),
    "another language": CLEAN.replace("t,", "Zeit [s],", 1),
    "a second clock": each_line(lambda n, s: f"{s},{1.7e9 + n**1.5 if n else 'recv_time'}"),
    "PlotJuggler": each_line(
        lambda n, s: f"{s},{n * n}" if n else "__time,speed,force,/odom/header/stamp/nanosec"
    ),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, text):
    recording = read(text)
    assert [name.lower() for name in recording.schema.names] == ["speed", "force"]
    np.testing.assert_equal(recording.y, VALUES)
    assert (recording.t.tolist(), recording.notes) == (TIMES, ())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('x\n1.5\n""\nn/a\n\n2\n', [[1.5], [NAN], [NAN], [2]]),
        ("a,b\n1,2\n,\n3,4\n,\n", [[1, 2], [NAN, NAN], [3, 4]]),
        ("a;b\n1,250;2,500\n3,125;4,000\n", [[1.25, 2.5], [3.125, 4]]),
        ("5.5,2\n3,4\n", [[5.5, 2], [3, 4]]),
        ("0,1\n5.5,2\n3,4\n", [[5.5, 2], [3, 4]]),
        ("t,1,2\n0,5,6\n1,7,8\n", [[5, 6], [7, 8]]),
        ("thumb,index\n3,2\n1,1\n2,3\n", [[3, 2], [1, 1], [2, 3]]),
        ("x,Index\n3,10\n1,12\n2,19\n", [[3], [1], [2]]),
        ("time,T\n0,21\n1,20\n2,22\n", [[21], [20], [22]]),
        ("tid,x\n0,1\n.11,5\n.19,1\n.32,5\n.4,1\n.48,5\n", [[1], [5]] * 3),
        ("x,y\n0,0\n1,0\n2,0\n3,0\n9,0\n15,0\n", [[x, 0] for x in (0, 1, 2, 3, 9, 15)]),
        ("x,dx_dt\n2,1\n2,5\n3,1\n", [[2, 1], [2, 5], [3, 1]]),
        ("index,count\n0,900000000\n1,2\n2,800000000\n", [[9e8], [2], [8e8]]),
        ("mode,x\ngo,1\ngo,\nstop,2\n", [[1], [NAN], [2]]),
        ("t,lag_ms\n0,900\n1,20\n2,700\n", [[900], [20], [700]]),
        ("time,x\nMay,1\nnoon,5\nMay,2\n", [[1], [5], [2]]),
        ("cycle_time,x\n2,1\n2,5\n3,1\n", [[2, 1], [2, 5], [3, 1]]),
        ("a,b\nERR,2\n3,1e300\n5,-inf\n7,1\n", [[NAN, 2], [3, NAN], [5, NAN], [7, 1]]),
    ],
)
def test_small_and_odd_tables(read, text, values):
    np.testing.assert_equal(read(text).y, values)


def test_a_long_file_is_read_to_the_last_digit(read):
    values = np.random.default_rng(0).normal(size=(4500, 2))
    text = "a;b\n" + "".join(f"{a};{b}\n" for a, b in values).replace(".", ",")
    np.testing.assert_equal(read(text).y, values)


@pytest.mark.parametrize(("name", "pack"), [("run.csv.gz", gzip), ("run.csv.bz2", bz2)])
def test_a_compressed_file_reads_like_the_plain_one(read, name, pack):
    recording = read(pack.compress(CLEAN.encode()), name=name)
    np.testing.assert_equal(recording.y, VALUES)
    assert recording.name == "run"


def test_a_table_may_come_through_a_pipe():
    outlet, inlet = os.pipe()
    with os.fdopen(inlet, "w") as file:
        file.write(CLEAN)
    with os.fdopen(outlet):
        np.testing.assert_equal(read_recording(Path(f"/dev/fd/{outlet}"), Request()).y, VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_names_and_their_units_survive_the_encoding(read, encoding):
    text = "Zeit [µs];Drehrate [°/s]\n" + "".join(f"{n}00000;{n % 3},5\n" for n in range(8))
    recording = read(text.encode(encoding))
    assert (recording.t.tolist(), recording.schema.names) == (TIMES, ("Drehrate [°/s]",))


@pytest.mark.parametrize("rows", [1998, 1999, 2000])
def test_totals_are_no_step_however_many_rows_there_are(read, rows):
    text = "a,b\n" + "".join(f"{n % 5},{n % 7}\n" for n in range(rows)) + "Total,6000\n"
    assert len(read(text).t) == rows


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("x,y,x,y", ("x", "y", "x (2)", "y (2)")),
        ("net,net,net,net\nnose,nose,tail,tail\nx,y,x,y", ("nose.x", "nose.y", "tail.x", "tail.y")),
    ],
)
def test_repeated_names_are_made_distinct(read, header, names):
    recording = read(f"{header}\n1,2,3,4\n8,7,6,5\n")
    assert (recording.schema.names, recording.y.tolist()) == (names, [[1, 2, 3, 4], [8, 7, 6, 5]])


def test_a_header_block_with_numbers_in_it_is_not_data(read):
    block = "Channels\t2\t\nSamples\t30\t30\nDelta_X\t0.1\t0.1\n***End_of_Header***\t\t\n"
    part = block + "X_Value\tF\tm\tComment\n" + "\t0.5\t2\n\t0.25\t1\n" * 150
    recording = read("LabVIEW Measurement\t\n" + part * 2, name="run.lvm")
    assert (recording.schema.names, recording.y.tolist()) == (
        ("F", "m"),
        [[0.5, 2], [0.25, 1]] * 300,
    )


def test_numbers_that_are_not_read_get_a_line(read):
    recording = read('t,x,pose,load,note\n0,1,"[1, 2]",5%,up\n1,3,"[3, 4]",7%,down\n')
    assert recording.schema.names == ("x",)
    assert "cells of pose, load are" in recording.notes[0]


def test_a_stamp_with_no_header_above_it_is_the_clock(read):
    rows = [f"{1700000000 + n // 4},{n % 4 * 250000000},base_link,{n % 3}\n" for n in range(1, 9)]
    recording = read("".join(rows))
    assert (recording.t[0], recording.rate, recording.y.shape) == (1700000000.25, 4, (8, 1))


@pytest.mark.parametrize(
    ("first", "gap", "rate"),
    [(112614307, 4000, 250), (112 * 10**9, 10**8, 10), (5000, 20, 0.05), (5, 1e-6, 1e6)],
)
def test_a_clock_whose_unit_is_in_doubt_asks_for_it(read, first, gap, rate):
    recording = read("timestamp,x\n" + "".join(f"{first + n * gap},{n % 3}\n" for n in range(9)))
    assert recording.rate == rate
    assert "--time 'timestamp:UNIT'" in recording.notes[0]


def test_the_user_may_name_the_clock_and_its_unit(read):
    text = "tick,x,t\n" + "".join(f"{n * 100},{n % 3},{n * n}\n" for n in range(8))
    recording = read(text, time="Tick:ms")
    assert (recording.t.tolist(), recording.schema.names, recording.notes) == (TIMES, ("x",), ())
    assert "'tick' is not used" in read(text.replace(",t\n", ",y\n")).notes[0]


@pytest.mark.parametrize(
    ("header", "cells", "seconds"),
    [
        ("date", ["1970-01-01T00:01:00Z", "1970-01-01 00:01:01"], [60, 61]),
        ("%time", ["1700000000000000000", "1700000001000000000"], [1.7e9, 1.7e9 + 1]),
        (
            "Date,Time",
            ["2027-01-04,10:00:01", "2027-01-04,10:00:02", "2027-01-05,11:00:00"],
            [1799056801, 1799056802, 1799146800],
        ),
        ("Timestamp", ["46391.5", "46391.50001157"], [1799064000, 1799064001]),
        ("Date", ["46391.5", "46391.75"], [1799064000, 1799085600]),
        ("time", ["46391.5", "46391.505"], [46391.5, 46391.505]),
        (
            "stamp.sec,stamp.nsec",
            [f"{n // 50},{n % 50 * 2e7}" for n in range(100)],
            [n // 50 + n % 50 / 50 for n in range(100)],
        ),
        ("%time", ["112000000000", "112100000000"], [112, 112.1]),
        ("Date,Time", ["2026/03/04,23:59:59.5", "2026/03/05,00:00:00"], [1772668799.5, 1772668800]),
        ("time", ["4 Mar 2026 11:59:59 PM", "5 Mar 2026 12:00:00 AM"], [1772668799, 1772668800]),
        ("time", ["13.03.2026 00:00:00", "13.03.2026 00:00:01"], [1773360000, 1773360001]),
        ("time", ["1970-01-01T01:01:00+01:00", "1970-01-01T01:01:00.5+01:00"], [60, 60.5]),
        ("time", ["10:00:01", '"10:00:01,5"'], [36001, 36001.5]),
        ("a,b", ["7,500000000", "7,750000000", "8,0", "8,250000000"], [7.5, 7.75, 8, 8.25]),
        ("a,b", ["1700000000,250000000", "1700000001,125000000"], [1700000000.25, 1700000001.125]),
        ("tv_sec,tv_usec", ["7,500000", "7,750000", "8,0"], [7.5, 7.75, 8]),
        (
            "Timestamp,Milliseconds",
            [f"1970-01-01 00:00:0{n // 4},{n * 250}" for n in range(8)],
            [n / 4 for n in range(8)],
        ),
        ("TimeUS", [f"{n}00000" for n in range(8)], TIMES),
    ],
)
def test_times_in_any_form_become_seconds(read, header, cells, seconds):
    recording = read(f"{header},x\n" + "".join(f"{cell},7\n" for cell in cells))
    assert (recording.t.tolist(), recording.schema.names, recording.notes) == (seconds, ("x",), ())


def test_a_date_that_may_be_either_of_two_days_leaves_the_time_of_day(read):
    recording = read("time,x\n04/01/2027 10:00:01,1\n04/01/2027 10:00:02,5\n")
    assert (recording.t.tolist(), recording.schema.rate) == ([36001, 36002], 1)
    assert "only the time of day" in recording.notes[0]


def test_times_that_cannot_be_read_are_said_to_be_unused(read):
    recording = read("time,x\n1/4/27 1:00 PM,1\n1/4/27 1:01 PM,5\n")
    assert (recording.t.tolist(), recording.schema.rate) == ([0, 1], None)
    assert "'time' is not used" in recording.notes[0]


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("Episode,x\na,1\n,5\nb,2\nb,7\na,3\n", [0, 2, 4]),
        ("x,episode_index,frame_index,task_index\n1,0,0,5\n7,0,1,5\n2,1,0,3\n", [0, 2]),
        ("t,x\n" + "".join(f"{n % 20},{n % 3}\n" for n in range(40)), [0, 20]),
        ("t,x\n" + "".join(f"{n + 500 * (n > 19)},{n % 3}\n" for n in range(40)), [0, 20]),
    ],
)
def test_an_episode_or_a_break_in_time_starts_an_experience(read, text, starts):
    recording = read(text)
    assert (recording.starts.tolist(), recording.schema.names) == (starts, ("x",))


def test_a_file_with_the_newest_row_first_is_read_forward_in_time(read):
    recording = read(HEADER + "".join(reversed(BODY.splitlines(keepends=True))))
    np.testing.assert_equal(recording.y, VALUES)
    assert recording.rows.step.tolist() == [7, 6, 5, 4, 3, 2, 1, 0]


def test_plotjugglers_rows_of_different_topics_are_merged_into_steps(read):
    rows = [f"{n / 10},{n * n},\n{n / 10 + 0.05},,{-n}\n" for n in range(4)]
    recording = read("__time,/odom/speed,/imu/turn\n" + "".join(rows))
    np.testing.assert_equal(recording.y, [[0, NAN], [1, 0], [4, -1], [9, -2]])


def test_an_angle_does_not_wrap_within_an_episode_unless_the_model_learned_it_so(read):
    yaw = np.tile(np.arange(100) * 0.2, 2)
    wrapped = (yaw + np.pi) % (2 * np.pi) - np.pi
    text = "episode,yaw\n" + "".join(f"{n // 100},{angle}\n" for n, angle in enumerate(wrapped))
    recording = read(text)
    np.testing.assert_allclose(recording.y[:, 0], yaw)
    np.testing.assert_allclose(read(text, model=recording.schema).y[:, 0], yaw)
    np.testing.assert_equal(read(text, model=Schema(("yaw",))).y[:, 0], wrapped)


def test_a_quaternion_keeps_its_sign(read):
    half = np.arange(100) * 0.1
    turning = np.column_stack([0 * half, 0 * half, np.sin(half), np.cos(half)])
    flipped = turning * np.sign(turning[:, 3:])
    text = "qx,qy,qz,qw\n" + "".join(",".join(map(str, row)) + "\n" for row in flipped)
    np.testing.assert_equal(read(text).y + 0, turning)


def test_rows_are_thinned_only_with_a_rate(read):
    text = "t,x\n" + "".join(f"{n / 100},{n % 7}\n" for n in range(100))
    assert len(read(text).t) == 100
    assert read(text, rate=10).t.tolist() == [n / 10 for n in range(10)]


def rows_at(times):
    return "t,x\n" + "".join(f"{t},{n % 7}\n" for n, t in enumerate(times))


@pytest.mark.parametrize(
    ("times", "rate"),
    [
        (np.arange(500) / 125, 125),
        (np.arange(500) / 6.5, 6.5),
        ((np.arange(500) / 30).round(2), 30),
        (np.arange(500) // 5, 5),
        (np.arange(500) / 200 + np.random.default_rng(0).uniform(0, 0.004, 500), 200),
        (np.delete(np.arange(500) / 200, range(100, 250)), 200),
        (np.delete(np.arange(500), range(10, 500, 20)), 1),
        (np.zeros(500), None),
    ],
)
def test_the_rate_is_that_of_the_rows_and_thins_none_of_them(read, times, rate):
    schema = read(rows_at(times)).schema
    again = read(rows_at(times), model=schema)
    assert (schema.rate, len(again.t), again.notes) == (rate, len(times), ())


def test_a_file_at_another_rate_than_the_models_is_told_so(read):
    model, fast = read(rows_at(np.arange(50) / 10)).schema, rows_at(np.arange(100) / 100)
    assert len(read(fast, model=model).t) == 100
    assert "Give --rate 10" in read(fast, model=model).notes[0]
    thinned = read(fast, model=model, rate=10)
    assert (len(thinned.t), thinned.notes) == (10, ())
    assert "has 2 steps a second" in read(rows_at(np.arange(50) / 2), model=model).notes[0]


def test_columns_are_chosen_and_renamed_in_any_letter_case(read):
    assert read(CLEAN, given=["FORCE"], rate=10).schema == Schema(
        ("speed",), ("FORCE",), rate=10, continuous=True
    )
    assert read(CLEAN, ignore=["Speed"]).schema == Schema(
        ("force",), rate=10, every_row=True, continuous=True
    )
    assert read(CLEAN, predict=["v=speed"]).schema == Schema(
        ("v",), rate=10, every_row=True, continuous=True
    )


@pytest.mark.parametrize(
    ("header", "model"),
    [
        ("t,B,A", Schema(("a", "b"))),
        ("t,/odom/twist/y,/odom/twist/x", Schema(("a", "b"), (), ("odom.twist.x", "odom.twist.y"))),
    ],
)
def test_a_model_finds_its_columns_by_name_or_by_path(read, header, model):
    recording = read(f"{header}\n0,2,1\n1,4,3\n", model=model)
    assert (recording.schema, recording.y.tolist()) == (model, [[1, 2], [3, 4]])


def test_a_signal_that_the_model_derived_from_a_topic_is_missing_in_an_export(read):
    model = Schema(("a", "a vibration"), (), ("imu.a", ""))
    recording = read(",t,/imu/a\n0,0,2\n1,1,4\n", model=model)
    np.testing.assert_equal(recording.y, [[2, NAN], [4, NAN]])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "no rows of numbers"),
        (HEADER, {}, "no rows of numbers"),
        (b"PK\3\4\0\0" * 9, {}, "UTF-8"),
        ("a\tb\n1,250\t2\n3,125\t4\n", {}, "'1,250'.*decimals or thousands"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "more cells than the header"),
        (CLEAN, {"predict": ["speed"], "given": ["speed"]}, "'speed'.*twice"),
        ('t,x\n0,"1\n1,2\n', {}, "EOF inside string"),
        (gzip.compress(CLEAN.encode())[:-30], {"name": "run.csv.gz"}, "Truncated"),
        ("t,state\n0,[0.5 0.1]\n1,[0.4 0.2]\n", {}, "state are nested"),
        ("t,linear\n0,\"{'x': 1, 'y': 0}\"\n1,\"{'x': 2, 'y': 0}\"\n", {}, "linear are nested"),
        ("t,topic,value\n0,/v,1\n1,/v,2\n0,/w,5\n1,/w,7\n", {}, "long layout.*'topic'"),
        ("t wheel speed\n0 1\n1 5\n", {}, "name in quotes"),
        (CLEAN, {"time": "sped"}, "Did you mean 'speed'"),
        (CLEAN, {"time": "t:days"}, "no unit 'days'"),
        ("a,b\n1,up\n2,down\n", {"time": "b"}, "holds no times"),
        ("t\n1\n2\n", {}, "left to predict"),
        (CLEAN, {"predict": ["sped"]}, "Did you mean 'speed'"),
        (CLEAN, {"ignore": ["forse"]}, "Did you mean 'force'"),
        ("a,b\n1,up\n2,down\n", {"predict": ["b"]}, "is text"),
        (CLEAN, {"model": Schema(("speed",)), "predict": ["force"]}, "for other signals"),
    ],
)
def test_a_file_that_cannot_be_read_one_way_only_names_the_cause(read, text, options, cause):
    with pytest.raises(HmmannError, match=cause):
        read(text, **options)
