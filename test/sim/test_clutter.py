"""Three objects in view, in shuffled order, with misses and false detections."""

from itertools import islice

import numpy as np
import pytest
from support.commands import share_right
from support.messages import poses
from support.sampling import sampled

from hmmann_ros import fit

sim = pytest.importorskip("hmmann_ros.sim")


def test_the_box_keeps_one_slot_and_concepts_are_as_good_as_with_one_clean_object():
    samples = list(islice(sim.Simulator(9001, clutter=True), 4000))
    run = sim.Run.of(samples)
    np.testing.assert_equal(run.y, sim.record(9001, 400).y)
    events = [(sample.time, "seen", poses(*sample.objects)) for sample in samples]
    columns = sampled(events, predict=[f"{a}=seen.poses[*].position.{a}" for a in "xy"]).columns
    slots = np.reshape(list(columns.values()), (2, -1, len(samples))).transpose(1, 2, 0)
    hits = (np.abs(slots - run.y) < 5).all(axis=2).sum(axis=1)
    assert hits.max() > 0.9 * np.isfinite(run.y[:, 0]).sum()
    assert len(slots) == 3

    def right(y):
        return share_right(fit(y, given=run.u).segment(y, given=run.u).concept, run.behaviour)

    assert right(np.hstack(list(slots))) > right(run.y) - 0.05
