"""From experiences to a model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import runs
from hmmann_ros.induction.calibrate import calibrate
from hmmann_ros.induction.cleaning import clean
from hmmann_ros.induction.describe import describe
from hmmann_ros.induction.division import Divider
from hmmann_ros.induction.examples import examples
from hmmann_ros.induction.labelling import label
from hmmann_ros.induction.lineage import Past, inherit_ids
from hmmann_ros.induction.search import Search
from hmmann_ros.induction.train import train
from hmmann_ros.model.model import Model
from hmmann_ros.model.plasticity import Plasticity
from hmmann_ros.model.schema import MOST_SIGNALS, Schema
from hmmann_ros.model.steps import Steps

LEAST_STEPS = 10
_SECOND_LOOKS = 3
_MISSED = 20
"""An unfamiliar run this long shows that the search's sample of long data missed something."""


class Induced(NamedTuple):
    model: Model
    concept: Ints
    """T: each step's concept, in hindsight."""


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
    past = past or Past(np.zeros(len(steps.first), dtype=np.int64))
    random, patience = np.random.default_rng(seed), schema.patience
    scaling, standard = clean(steps)

    progress("finding concepts")
    divider = Divider(detail, random, past.settled)
    search = Search(standard, divider, lambda found: label(found, scaling, steps, patience))
    core, path, partial = search.run(past.concept)
    for _ in range(_SECOND_LOOKS if partial else 0):
        starts, ends = runs(path, steps.first)
        if not np.any((path[starts] == 0) & (ends - starts >= _MISSED * core.labelling.stride)):
            break
        progress("finding rare concepts")
        core, path, _ = search.run(np.maximum(path, 0))

    progress("training networks")
    states = len(core.chain.start)
    trained = train(
        examples(standard, scaling.pace, path, patience), path, states, standard, random
    )
    core = core._replace(networks=trained.networks)
    core = core._replace(calibration=calibrate(core, trained.fitted_variances, steps))

    ids = inherit_ids(path, past, states - 1)
    concepts = tuple(sorted(describe(steps, path, ids, schema.names)))
    plasticity = Plasticity.of(trained.networks, trained.curvatures)
    model = Model(schema, core, plasticity, concepts, max(past.next_id, max(ids) + 1))
    return Induced(model, np.array([0, *ids, 0])[path])


def check_size(steps: Steps) -> None:
    if not steps.predicted:
        raise HmmannError("There is no signal to predict. Pass at least one.")
    if (signals := steps.values.shape[1]) > MOST_SIGNALS:
        raise HmmannError(f"{signals} signals are too many. Choose at most {MOST_SIGNALS}.")
    if (seen := np.count_nonzero(steps.seen)) < LEAST_STEPS:
        raise HmmannError(
            f"Learning needs at least {LEAST_STEPS} steps with a predicted value, not {seen}."
        )
