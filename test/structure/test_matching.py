from itertools import combinations

import numpy as np
import pytest

from hmmann_ros.structure.matching import Example


def gesture(steps, backwards=False):
    phase = np.linspace(0, 1, steps)[:: -1 if backwards else 1]
    return np.column_stack([np.sin(2 * np.pi * phase), np.sin(np.pi * phase**2)])


def scene(*parts, seed=0):
    """The parts with rests between them, and where each is."""
    rest = np.zeros((137, 2))
    y = np.vstack([rest, *(rows for part in parts for rows in (part, rest))])
    stops = np.cumsum([len(rest) + len(part) for part in parts])
    places = [slice(stop - len(part), stop) for stop, part in zip(stops, parts, strict=True)]
    return y + np.random.default_rng(seed).normal(0, 0.03, y.shape), places


def example():
    y, (place, _) = scene(gesture(100), -gesture(100), seed=1)
    return Example.of(y, place)


def assert_found(hits, places):
    for hit, place in zip(sorted(hits, key=lambda hit: hit.first), places, strict=True):
        shared = min(hit.stop, place.stop) - max(hit.first, place.start)
        assert shared > 0.75 * (max(hit.stop, place.stop) - min(hit.first, place.start))


def test_faster_and_slower_instances_come_before_look_alikes():
    y, places = scene(*map(gesture, (50, 100, 140, 200)), gesture(100, True), -gesture(100))
    hits = example().search([y], 50)
    assert_found(hits[:4], places[:4])
    assert [hit.distance for hit in hits] == sorted(hit.distance for hit in hits)
    assert all(a.stop <= b.first or b.stop <= a.first for a, b in combinations(hits, 2))


def test_a_copy_is_at_no_distance():
    y, _ = scene(gesture(100))
    (hit,) = Example.of(y, slice(150, 198)).search([y[150:198]], 1)
    assert hit == (pytest.approx(0), 0, 48)


def test_a_vibration_is_found_whatever_its_phase():
    def shake(period, phase):
        return np.outer(np.sin(2 * np.pi * np.arange(300) / period + phase), [1, 0])

    like, (place,) = scene(shake(7, 0))
    y, places = scene(shake(60, 0), shake(7.3, 2), 0.2 * shake(7, 0), seed=1)
    (hit,) = Example.of(like, place).search([y], 1)
    assert places[1].start - 20 < hit.first < hit.stop < places[1].stop + 20


def test_gaps_glitches_units_and_dead_signals_do_not_hide_a_match():
    def spoiled(y):
        y = np.column_stack([y * [1e4, 1e-3] + 5e6, np.ones(len(y)), np.full(len(y), np.nan)])
        y[::7, 0], y[20:100], y[5, 1] = np.nan, np.nan, 1e12
        return y

    like, (place, *_) = scene(gesture(100), *[-gesture(100)] * 3)
    y, places = scene(-gesture(100), gesture(120), gesture(100, True), seed=1)
    assert_found(Example.of(spoiled(like), place).search([spoiled(y)], 1), places[1:2])


def test_a_signal_that_is_still_in_the_examples_recording_must_be_still_in_a_hit():
    like, (place,) = scene(gesture(100))
    y, places = scene(gesture(100), gesture(140), seed=1)
    third = np.where(np.arange(len(y)) < places[0].stop, 1e-3, 0)
    sought = Example.of(np.column_stack([like, np.zeros(len(like))]), place)
    assert_found(sought.search([np.column_stack([y, third])], 1), places[1:])


def test_no_hit_crosses_experiences_or_touches_the_barred_steps():
    y, (cut, barred, whole) = scene(*[gesture(100)] * 3)
    breaks = [1, 3, cut.start + 50]
    hits = example().search(np.split(y, breaks), 50, but=barred)
    assert_found(hits[:1], [whole])
    assert not any(hit.first < step < hit.stop for hit in hits for step in breaks)
    assert all(hit.stop <= barred.start or barred.stop <= hit.first for hit in hits)


@pytest.mark.parametrize("steps", [1, 5, 20])
def test_a_recording_that_is_too_short_has_no_hit(steps):
    assert example().search([np.zeros((steps, 2))], 5) == []
