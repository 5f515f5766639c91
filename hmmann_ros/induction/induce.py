"""From experiences to a model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.induction.calibrate import calibrate
from hmmann_ros.induction.cleaning import clean
from hmmann_ros.induction.describe import describe
from hmmann_ros.induction.examples import examples
from hmmann_ros.induction.labelling import label
from hmmann_ros.induction.lineage import inherit_ids
from hmmann_ros.induction.search import Search
from hmmann_ros.induction.train import train
from hmmann_ros.model.model import Model
from hmmann_ros.model.plasticity import Plasticity
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps

LEAST_STEPS = 10
MOST_SIGNALS = 256
_SECOND_LOOKS = 3
_MISSED = 50
"""This many unfamiliar steps show that the search's sample of long data missed something."""


class Induced(NamedTuple):
    model: Model
    concept: Ints
    """T: each step's concept, in hindsight."""


class Past(NamedTuple):
    """What an induction that improves a model needs to know of it."""

    concept: Ints
    """T: each step's concept in that model, or 0."""
    next_id: int


def induce(
    steps: Steps,
    schema: Schema,
    *,
    seed: int = 0,
    detail: float = 1.0,
    past: Past | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Induced:
    check_size(steps)
    known, next_id = past or Past(np.zeros(len(steps.first), dtype=np.int64), 1)
    random, patience = np.random.default_rng(seed), schema.patience
    scaling, standard = clean(steps)

    progress("finding concepts")
    division = Search(standard, known, detail, random).run()
    progress("labelling")
    core, path = label(division, scaling, steps, patience)
    for _ in range(_SECOND_LOOKS if division.is_partial(standard) else 0):
        if np.count_nonzero(path == 0) < _MISSED:
            break
        progress("finding rare concepts")
        division = Search(standard, np.maximum(path, 0), detail, random).run()
        core, path = label(division, scaling, steps, patience)

    progress("training networks")
    states = len(core.chain.start)
    trained = train(
        examples(standard, scaling.pace, path, patience), path, states, standard, random
    )
    core = core._replace(networks=trained.networks)
    core = core._replace(calibration=calibrate(core, trained.fitted_variances, steps))

    ids = inherit_ids(path, known, states - 1, next_id)
    concepts = tuple(sorted(describe(steps, path, ids, schema.names)))
    plasticity = Plasticity.of(trained.networks, trained.curvatures)
    model = Model(schema, core, plasticity, concepts, max(next_id, max(ids) + 1))
    return Induced(model, np.array([0, *ids, 0])[path])


def check_size(steps: Steps) -> None:
    if not steps.predicted:
        raise HmmannError("There is no signal to predict. Pass at least one.")
    if (signals := steps.values.shape[1]) > MOST_SIGNALS:
        raise HmmannError(f"{signals} signals are too many. Choose at most {MOST_SIGNALS}.")
    if (seen := np.count_nonzero(steps.seen)) < LEAST_STEPS:
        raise HmmannError(
            f"Only {seen} steps have a predicted value. Learning needs at least {LEAST_STEPS}."
        )
