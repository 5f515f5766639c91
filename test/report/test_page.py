"""The report in a real browser. Every action also checks that the console has no errors."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.bags import driving, driving_bag
from support.browser import CHROMIUM, browser
from support.commands import driving_csv, driving_model, hmmann, read_output, saved_model

import hmmann_ros
from benchmarks.worlds.routines import ORDERS, perform, signals
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.labelled import label
from hmmann_ros.recordings.reader import read_recordings
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.recordings.request import Request
from hmmann_ros.report import write_report
from hmmann_ros.structure.routines import Routines

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

GUTTER = 64
SHIFT = 8
FIRST_SIGNAL = "#lanes .lane:nth-child(2) canvas"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def show(page, tmp_path):
    def show(y, model=None, name="drive", fragment="", start=0.0):
        model, t = model or driving_model(), start + np.arange(len(y)) / 10
        recording = Recording(Path(name), model.schema, t, y, y[:, :0], np.array([0]))
        write_report(tmp_path / "report.html", model, labelled := label(model, recording))
        page.open(tmp_path / "report.html", fragment)
        return labelled

    yield show
    page.resize(1400, 900)


def point(page, selector, across):
    box = page.box(selector)
    return box["x"] + GUTTER + across * (box["width"] - GUTTER), box["y"] + box["height"] / 2


def readout(page, across):
    page.mouse("Moved", *point(page, FIRST_SIGNAL, across))
    return page.texts("#readout")[0].replace("\N{MINUS SIGN}", "-")


def colours(page, selector):
    """The opaque colours on a canvas."""
    script = f"""(({{width, height}}, pen) => [...new Set(
        new Uint32Array(pen.getImageData({GUTTER}, 0, width - {GUTTER}, height).data.buffer)
    )])(document.querySelector({selector!r}), document.querySelector({selector!r}).getContext('2d'))
    """
    opaque = [pixel for pixel in page.evaluate(script) if pixel >> 24 == 255]
    return {f"rgb({pixel & 255}, {pixel >> 8 & 255}, {pixel >> 16 & 255})" for pixel in opaque}


def card_colours(page):
    badges = "[...document.querySelectorAll('.card .badge')]"
    return set(page.evaluate(f"{badges}.map(badge => badge.style.backgroundColor)"))


def test_signals_take_the_colours_of_the_cards_and_nothing_is_fetched(page, show):
    show(driving()[0], start=1.7e9)
    assert "90 s · 900 steps at 10 Hz" in page.texts("#facts")[0]
    assert "2023-11-14 22:13:20 UTC" in page.texts("#facts")[0]
    for card, concept in zip(page.texts(".card"), driving_model().concepts, strict=True):
        assert concept.label in card
        assert "6 times, typically" in card
    assert len(card_colours(page)) == 3
    assert card_colours(page) <= colours(page, FIRST_SIGNAL)
    assert len(page.texts("#transitions tr")) == 4
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0


def test_a_drag_zooms_and_a_double_click_shows_all(page, show):
    show(driving()[0])
    (start, y), (end, _) = (point(page, FIRST_SIGNAL, step / 900) for step in (105.5, 145.5))
    page.drag(start, end, y)
    assert page.texts("#now")[0].startswith("0:10.5 to 0:14.5")
    assert len(card_colours(page) & colours(page, FIRST_SIGNAL)) == 1
    page.click(FIRST_SIGNAL, clicks=2)
    assert card_colours(page) <= colours(page, FIRST_SIGNAL)


def test_a_card_picks_its_concept_out_and_visits_each_run(page, show):
    show(driving()[0])
    page.click(".card h3")
    assert len(card_colours(page) & colours(page, FIRST_SIGNAL)) == 1
    visited = set()
    for _ in range(7):
        page.click(".card button:last-child")
        visited |= {*page.texts("#now")}
    assert len(visited) == 6


def test_one_step_in_a_million_can_be_found_and_read(page, show):
    y, _ = driving(100_000)
    y[765_432, 0] = 12.3456
    prediction = show(y).labels.prediction[765_431, 0]
    page.click("#moments tr:nth-child(2)")
    lines = readout(page, 0.5).splitlines()
    assert lines[1].startswith("21:15:43.2")
    assert lines[-2].endswith(" 12.3456")
    assert float(lines[-1].split()[1]) == pytest.approx(prediction, abs=0.02)


def test_names_stay_text(page, show):
    markup = "</script><!--<b id=made>&amp; $title"
    y, _ = driving()
    model = hmmann_ros.fit(y, schema=Schema((markup, "turn"))).renamed({1: markup})
    show(y, model, name="<b id=made>&amp;")
    assert page.texts("h1") == ["<b id=made>&amp;"]
    assert markup in page.texts(".card")[0]
    assert markup in page.texts("#lanes .caption")[1]
    assert markup in readout(page, 0.3)
    assert not page.texts("#made")


def test_routines_lie_above_concepts(page, show):
    random = np.random.default_rng(0)
    y = signals(perform(ORDERS, random)[0], random)
    model = hmmann_ros.fit(y)
    routines = Routines.of(model)
    show(y, routines.renamed({min(routines.ids): "patrol"}).attach(model))
    assert page.texts("#ribbons .caption")[1:3] == ["routine", "concept"]
    assert "patrol" in page.texts("#routines")[0]
    page.click("#routines tr:nth-child(2)")
    assert "routine patrol" in readout(page, 0.4)


def test_a_wide_file_shows_the_telling_signals_first(page, tmp_path):
    motion, _ = driving()
    table = np.hstack([np.random.default_rng(0).normal(size=(900, 14)), np.ones((900, 1)), motion])
    table[300:340] = np.nan
    header = ",".join([*(f"noise{j}" for j in range(14)), "constant", "speed", "turn"])
    np.savetxt(tmp_path / "wide.csv", table, "%.4f", ",", header=header, comments="")
    hmmann("report", tmp_path / "wide.csv", "-o", tmp_path / "wide.html")
    page.open(tmp_path / "wide.html", "#280-360")
    assert "nothing seen" in page.texts(".card")[-1]
    assert page.texts("#now")[0].startswith("280 to 359")
    assert page.texts("#lanes b")[-2:] == ["speed", "turn"]
    assert len(page.texts("#lanes b")) == 9
    page.click("#more")
    assert len(page.texts("#lanes b")) == 18


@pytest.mark.parametrize("y", [np.zeros((1, 2)), np.full((30, 2), np.nan)], ids=["one", "missing"])
def test_next_to_no_data_still_gives_a_page(page, show, y):
    show(y)
    assert len(page.texts(".card")) == 1
    assert page.texts("#moments") == ["No step could be judged."]


def mark(page, first, stop, name, steps=900):
    (start, y), (end, _) = (point(page, "#mark-strip canvas", at / steps) for at in (first, stop))
    page.drag(start, end, y)
    page.write(name)


def saved_marks(page, recording):
    """What the command on the page would read."""
    page.download("#save", recording.parent)
    words = shlex.split(page.texts("#command")[0])
    file = recording.with_name(words[words.index("--marks") + 1])
    return read_recordings([recording], Request(marks=file))[0].marks, file


def test_stretches_and_cards_are_saved_as_marks_on_the_same_steps(page, tmp_path):
    bag, model = driving_bag(tmp_path / "my drive"), saved_model(tmp_path)
    hmmann("report", bag, "-m", model, "--rate", 10, "-o", tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    assert not page.texts("#save")
    page.click(".card .rename")
    page.write("left-over + 1")
    assert "Drag across" in page.texts("#now")[0]
    mark(page, 100, 400, "zurück")
    mark(page, 899.7, 880, "last")
    mark(page, 200, 250, "within")
    mark(page, 600, 700, "mistake")
    page.click("#stretches li:last-child button:last-child")
    page.open(tmp_path / "r.html")
    concept = driving_model().segment(driving()[0]).concept
    expected = np.where(concept == concept[concept > 0].min(), "left-over + 1", "").astype(object)
    expected[100:400], expected[880:], expected[200:250] = "zurück", "last", "within"
    assert saved_marks(page, bag)[0].tolist() == expected.tolist()
    assert shlex.split(page.texts("#command")[0]) == [
        *("hmmann", "fit", str(bag), "--rate", "10.0", "--marks", "my_drive_marks.csv"),
        *("-m", str(model), "-o", "robot_taught.npz"),
    ]


def test_a_mark_across_episodes_stays_text_in_the_page_and_in_a_spreadsheet(page, tmp_path):
    run = driving_csv(tmp_path / "run.csv")
    run.write_text(run.read_text() * 3)
    hmmann("report", run, "-m", saved_model(tmp_path), "-o", tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    mark(page, 250, 650, name := '=A1,"<b id=made>";$x')
    names, file = saved_marks(page, run)
    assert names.tolist() == [""] * 250 + [name] * 400 + [""] * 250
    assert read_output(file)["label"].tolist() == [f"'{name}"] * 3
    assert not page.texts("#made")


def test_a_click_marks_a_run_and_a_button_marks_the_view(page, tmp_path):
    run = driving_csv(tmp_path / "run.csv", 90, 0)
    hmmann("report", run, "-m", saved_model(tmp_path), "-o", tmp_path / "r.html")
    page.open(tmp_path / "r.html", "#300-420")
    page.click("#mark-view")
    page.write("view")
    page.press("Escape")
    mark(page, 75, 75, "run")
    names, _ = saved_marks(page, run)
    assert np.flatnonzero(names == "view").tolist() == list(range(300, 420))
    assert np.flatnonzero(names == "run")[[0, -1]] == pytest.approx([50, 99], abs=3)


def test_concepts_that_share_a_name_are_one_card(page, show):
    model = driving_model()
    show(driving()[0], model.renamed({concept.id: "moving" for concept in model.concepts[1:]}))
    assert sum("moving" in card for card in page.texts(".card")) == 1
    assert not page.texts("#absent")


def test_the_keyboard_reaches_everything(page, show):
    show(driving()[0])
    reached = set()
    for _ in range(45):
        page.press("Tab")
        reached.add(page.evaluate("document.activeElement.tagName"))
    assert reached >= {"BUTTON", "CANVAS", "TR", "ARTICLE"}
    page.evaluate("document.querySelector('.card').focus()")
    page.press(" ")
    page.settle()
    assert len(card_colours(page) & colours(page, FIRST_SIGNAL)) == 1
    page.press("Tab")
    assert page.evaluate("document.activeElement.innerText") == "Rename"


def test_the_readout_follows_the_keys(page, show):
    show(driving()[0], fragment="#100-201")
    assert "0:15.0" in readout(page, 0.5)
    page.press("ArrowRight", modifiers=SHIFT)
    assert "0:15.1" in page.texts("#readout")[0]
    page.mouse("Moved", 0, 0)
    page.evaluate("document.querySelector('#mark-view').focus()")
    page.press("Tab")
    assert "0:15.1" in page.texts("#readout")[0]


@pytest.mark.parametrize("width", [390, 1024])
def test_names_can_be_read_on_a_narrow_screen(page, show, width):
    names = ("angular_velocity.z", "linear_acceleration.x")
    schema = Schema(names, paths=tuple(f"imu/data_from_the_front_sensor.{name}" for name in names))
    page.resize(width, 800)
    show(driving()[0], replace(driving_model(), schema=schema))
    texts = "[...document.querySelectorAll('html, #lanes .caption > *, #transitions th')]"
    assert page.evaluate(f"{texts}.every(text => text.scrollWidth <= text.clientWidth)")


def test_fingers_zoom_pan_read_and_mark(page, show):
    show(driving()[0])

    def at(*places, lane=FIRST_SIGNAL):
        return [point(page, lane, across)[0] for across in places]

    y = point(page, FIRST_SIGNAL, 0)[1]
    page.touch(y, at(0.4, 0.6), at(0.3, 0.7), at(0.2, 0.8))
    assert re.match(r"0:(29.9|30.0) to (0:59.9|1:00.0)", page.texts("#now")[0])
    page.touch(y, at(0.7), at(0.5), at(0.2))
    assert re.match(r"0:(44.9|45.0) to 1:(14.9|15.0)", page.texts("#now")[0])
    page.touch(y, at(0.505))
    assert "1:00.1" in page.texts("#readout")[0]
    page.touch(point(page, "#mark-strip canvas", 0)[1], at(0.1), at(0.3), at(0.5))
    assert page.texts("#stretches button")[0] == "0:48.0 to 1:00.0"


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """The report of many signals, of which the last has a glitch and is not shown at first."""
    folder, (motion, _) = tmp_path_factory.mktemp("wide"), driving()
    table = np.hstack([motion, np.random.default_rng(0).normal(0.011, 0.001, size=(900, 30))])
    table[420, -1] = 9999
    np.savetxt(folder / "wide.csv", table, "%.5f", ",")
    hmmann("report", folder / "wide.csv", "-o", folder / "wide.html")
    return folder / "wide.html"


def test_the_address_keeps_the_view_and_back_returns_to_the_one_before(page, wide):
    page.open(wide, "#100-200")
    page.click("#more")
    page.click(".card h3")
    page.wait_for("location.hash.includes('card')")
    page.open(wide, page.evaluate("location.hash"))
    assert len(page.texts("#lanes b")) == 33
    assert len(page.texts(".card[aria-pressed=true]")) == 1
    page.click("#whole")
    page.wait_for("!location.hash.includes('100-200')")
    page.evaluate("history.back()")
    page.wait_for("document.querySelector('#now').innerText.startsWith('100 to 199')")


def test_a_moment_comes_on_screen_with_its_true_prediction(page, wide):
    page.open(wide)
    page.click("#more")
    assert float(page.texts("#moments tr:nth-child(2) td")[-1]) == pytest.approx(0.011, abs=0.003)
    page.evaluate("scrollTo(0, 0), document.querySelector('#moments tr:nth-child(2)').click()")
    page.settle()
    box = page.evaluate(
        "document.querySelector('#lanes').lastChild.getBoundingClientRect().toJSON()"
    )
    assert 0 < box["top"] < box["bottom"] <= 901
    page.mouse("Moved", box["x"] + (GUTTER + box["width"]) / 2, box["bottom"] - 10)
    *_, observed, predicted = page.texts("#readout")[0].splitlines()
    assert observed.endswith(" 9999")
    assert float(predicted.split()[1]) == pytest.approx(0.011, abs=0.003)


def test_no_plot_is_blank_in_print(page, wide):
    page.open(wide)
    page.click("#more")
    page.send("Page.printToPDF")
    assert all(colours(page, f"#lanes .lane:nth-child({n}) canvas") for n in range(2, 34))


def test_a_signal_far_from_zero_keeps_its_digits(page, show):
    y, _ = driving()
    y[:, 0] += 5334572
    y[150, 0] = 5334572.507
    show(y, fragment="#100-201")
    assert " 5334572.507\n" in readout(page, 0.5) + "\n"


def test_the_next_run_of_a_concept_that_fills_the_recording_is_counted(page, show):
    y, doing = driving()
    show(np.vstack([y[doing == 0], y[doing == 1][:20], y[doing == 0][:60]]))
    card = 1 + max(range(2), key=lambda k: "2 times" in page.texts(".card")[k])
    for place in 1, 2, 1:
        page.click(f".card:nth-child({card}) button:last-child")
        assert page.texts("#now")[0].endswith(f"{place} of 2")


def test_without_routines_there_is_no_strip_for_them(page, show):
    model = driving_model()
    show(driving()[0][:40], replace(model, sections={}))
    assert page.texts("#ribbons .caption") == ["all", "concept", "marks", "time"]
