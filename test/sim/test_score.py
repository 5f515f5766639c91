import numpy as np
import pytest

from hmmann_ros.sim import Behaviour, record
from hmmann_ros.sim.score import score


@pytest.fixture(scope="module")
def run():
    return record(1, 1800)


def test_the_truth_under_other_ids_scores_perfectly(run):
    card = score(run, run.t, run.behaviour * 7, np.roll(run.y, -1, axis=0))
    assert (card.right, card.concepts, card.error) == (1, 6, 0)
    assert card.meaning[7 * Behaviour.PUSH] is Behaviour.PUSH


def test_concept_0_is_right_only_when_nothing_is_seen_and_silence_predicts_no_change(run):
    card = score(run, run.t, 0 * run.behaviour, np.nan * run.y)
    assert card.right == pytest.approx(np.mean(run.behaviour[12000:-1] == 0))
    assert card.error == card.no_change_error
