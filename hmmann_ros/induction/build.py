"""From labelled steps to the parameters that label any step.

The labels may have been found, or be those of an earlier model. They count from 1, and 0 is none.
"""

from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Ints
from hmmann_ros.hmm.chain import typical_run
from hmmann_ros.induction.calibrate import calibrate_labels, calibrate_surprise, familiar_limit
from hmmann_ros.induction.examples import examples_of
from hmmann_ros.induction.filters import bank_of
from hmmann_ros.induction.lda import drift_of, fit_discriminant
from hmmann_ros.induction.sampling import evenly
from hmmann_ros.induction.standardise import standardised
from hmmann_ros.induction.states import concept_chain, find_states, fit_regions, state_chain
from hmmann_ros.induction.train import Trained, train
from hmmann_ros.model.discriminant import Discriminant
from hmmann_ros.model.features import FilterBank
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.parameters import Labelling, Parameters, Plasticity
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import ABSURD, Steps
from hmmann_ros.model.surprise import UNCALIBRATED

TRAINING_STEPS = 16_000


class Built(NamedTuple):
    parameters: Parameters
    plasticity: Plasticity


def build(
    steps: Steps,
    labels: Ints,
    scaling: Scaling,
    bank: FilterBank | Discriminant | None,
    patience: int,
    trained: Trained | None = None,
) -> Built:
    """Networks that are `trained` already are kept, and each is the one state of a concept.

    So is a discriminant, in place of the `bank` to fit one on. With neither, the networks'
    densities alone give the labels.
    """
    concepts = len(trained.networks.widths) - 1 if trained else int(labels.max())
    run = typical_run(labels - 1, steps.first)
    chain = concept_chain(labels, steps.first, concepts)
    rows = _sample(labels, run)
    steps, labels = steps.at(rows), labels[rows]
    standard = standardised(steps, scaling)

    # A signal such as a pose will be somewhere else next time, and that will be no news.
    drift = drift_of(np.nan_to_num(standard.values[labels > 0]), labels[labels > 0]).clip(0, 5)
    wandering = drift * np.exp(constants.WANDERING * drift)
    scaling = scaling._replace(reach=scaling.reach * np.sqrt(1 + wandering))

    examples = examples_of(standard, scaling.pace, labels > 0, patience)
    if trained:
        path, groups = labels[examples.rows], np.arange(concepts + 2)
    else:
        path, groups = find_states(examples, labels[examples.rows], concepts, wandering)
        trained = train(examples, path, groups[-1], len(wandering))
    discriminant = (
        bank
        if isinstance(bank, Discriminant)
        else fit_discriminant(bank or bank_of([]), standard, labels, concepts, run)
    )
    model = Parameters(
        scaling,
        groups,
        state_chain(chain, groups, path, np.diff(examples.rows, prepend=-2) > 1),
        # Training errors, set against their own variances, stand in for fresh ones against theirs.
        trained.networks._replace(variances=trained.fitted_variances),
        fit_regions(examples, path, groups[-1], wandering),
        discriminant,
        Labelling(1 / discriminant.memory, 1 / discriminant.memory, ABSURD, 0, patience),
        UNCALIBRATED,
    )

    if bank:
        traced = trace(model._replace(networks=trained.networks), steps, detailed=True)
        model = model._replace(
            labelling=calibrate_labels(model.labelling, chain, traced.scores, labels, steps),
            regions=model.regions._replace(
                limit=familiar_limit(traced.readings["distance"][labels > 0])
            ),
        )
    readings = trace(model, steps, detailed=True).readings
    readings = readings[(readings["judged"] > 0) & (labels > 0)]
    calibration = calibrate_surprise(readings["miss"], readings["bias"])
    return Built(
        model._replace(networks=trained.networks, calibration=calibration), trained.plasticity
    )


def _sample(labels: Ints, run: float) -> Ints:
    """Chunks of a few runs each, with as many of each concept as there is room for."""
    size = int(np.clip(4 * run, 200, TRAINING_STEPS / 4))
    chunk, used = np.arange(len(labels)) // size, np.unique(labels[labels > 0])
    most = (
        len(labels)
        if np.count_nonzero(labels) <= TRAINING_STEPS
        else max(TRAINING_STEPS // size // len(used), 2)
    )
    chosen = [evenly(np.unique(chunk[labels == concept]), most) for concept in used]
    return np.flatnonzero(np.isin(chunk, np.concatenate(chosen)))
