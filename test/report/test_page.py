"""The report in a real browser. Every action also checks that the console has no errors."""

from pathlib import Path

import numpy as np
import pytest
from support.bags import driving
from support.browser import CHROMIUM, browser
from support.commands import driving_model, hmmann

import hmmann_ros
from benchmarks.worlds.routines import ORDERS, perform, signals
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.labelled import label
from hmmann_ros.recordings.recording import Recording
from hmmann_ros.report import write_report
from hmmann_ros.structure.routines import Routines

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

GUTTER = 64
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

    return show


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
