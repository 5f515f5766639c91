"""Open a model of format 1, which labelled steps in another way.

Its networks, ids, names, routines and experience are kept. That experience is labelled, so what
gives the labels today is fitted to it.
"""

import numpy as np

from hmmann_ros.arrays import Floats, Ints
from hmmann_ros.constants import TAILS
from hmmann_ros.hmm.chain import typical_run
from hmmann_ros.induction.build import build
from hmmann_ros.induction.filters import Filter, bank_of, choose_bank, telling_signals, window_means
from hmmann_ros.induction.kmeans import means_of
from hmmann_ros.induction.standardise import standardised
from hmmann_ros.induction.train import Trained
from hmmann_ros.model.archive import Arrays
from hmmann_ros.model.discriminant import Discriminant
from hmmann_ros.model.features import BOUND, FilterBank
from hmmann_ros.model.model import Model, sections_of
from hmmann_ros.model.network import Networks, idle_networks
from hmmann_ros.model.parameters import Plasticity
from hmmann_ros.model.scaling import Scaling
from hmmann_ros.model.steps import ABSURD, Steps
from hmmann_ros.model.storage import Header


def from_format_1(arrays: Arrays) -> Model:
    schema, concepts, next_id, *_ = Header.parse(arrays)
    sections = {
        name.replace("chronicle.", "history."): a for name, a in sections_of(arrays).items()
    }
    sections["buffer.marked"] = np.zeros_like(sections["buffer.first"])
    steps = Steps(sections["buffer.values"], len(schema.predict), sections["buffer.first"])
    positions = np.zeros(next_id, dtype=np.int64)
    positions[[concept.id for concept in concepts]] = [concept.states[0] for concept in concepts]
    labels = positions[sections["buffer.concept"]]

    scaling = Scaling(
        *(arrays[f"core.scaling.{name}"] for name in ("centre", "scale", "pace", "reach"))
    )
    networks = Networks(
        *(
            arrays[f"core.networks.{name}"]
            for name in ("units", "widths", "readouts", "variances", "humble")
        )
    )
    plasticity = Plasticity(arrays["plasticity.preconditioners"], arrays["plasticity.variances"])
    blank = idle_networks(
        len(concepts) + 1, len(schema.names), steps.predicted, networks.units.shape[1]
    )
    shapes = [*zip(networks, blank, strict=True), *((part, steps.values[0]) for part in scaling)]
    if any(part.shape != like.shape for part, like in shapes) or steps.values.shape[1] != len(
        schema.names
    ):
        raise ValueError("the arrays do not fit together")

    standard = standardised(steps, scaling)
    bank: FilterBank | Discriminant | None = None  # The paper's method had no signatures.
    if arrays[
        "core.lens.harmonic"
    ].any():  # Curves, which no filter can follow but the networks do.
        bank = choose_bank(standard, telling_signals(standard), np.random.default_rng(0))
    elif len(arrays["core.lens.signal"]) > 1:
        bank = _from_signatures(arrays, scaling, standard, labels)
    trained = Trained(networks, networks.variances, plasticity)
    parameters, _ = build(steps, labels, scaling, bank, schema.patience, trained)
    # Its origin is not the node, so a node keeps a copy of the old file before it writes a new one.
    timescale = schema.duration_of(typical_run(labels - 1, steps.first))
    return Model(schema, parameters, plasticity, concepts, next_id, timescale, sections=sections)


def _from_signatures(
    arrays: Arrays, scaling: Scaling, standard: Steps, labels: Ints
) -> Discriminant:
    """Each signature's whitened errors become directions that judge its concept alone."""
    whiteners, offsets, weights, limits, tails = (
        arrays[f"core.signatures.{name}"]
        for name in ("whiteners", "offsets", "weights", "limits", "tails")
    )
    bank, mixing = _as_filters(arrays, float(scaling.reach.max()))
    concepts, width = len(whiteners), np.count_nonzero(weights)
    errors = (np.sqrt(weights)[:, None] * whiteners @ mixing)[:, weights > 0].reshape(
        concepts * width, -1
    )
    own = np.eye(concepts + 1, concepts, -1).repeat(width, axis=1)
    # The two Student-t scores differ by a factor, which the discriminant's weight takes up.
    factor = weights.sum() * (tails + 1) / (TAILS + len(errors))
    peaks = offsets[:, weights > 0].sum(axis=1) / factor
    unfamiliar = np.min(peaks - (TAILS + len(errors)) / 2 * np.log1p(limits / tails))
    features = np.nan_to_num(window_means(bank, standard, np.arange(len(labels)), 1))
    return Discriminant(
        bank,
        np.ascontiguousarray(errors[:, 1:]),
        1.0,
        -own * errors[:, 0],
        np.where(own, weights.sum() * tails / TAILS, ABSURD),
        np.append(unfamiliar, peaks),
        np.ascontiguousarray(
            means_of(np.vstack([features, features[:1]]), np.append(labels, concepts)).T
        ),
    )


def _as_filters(arrays: Arrays, reach: float) -> tuple[FilterBank, Floats]:
    """A bank, and the matrix from 1 and its features to those of the signatures.

    Those were values and changes, bent at some knots. Filters this gentle are never clipped, or
    only at a knot.
    """
    signal, near, far, knots, bends, centre, scale = (
        arrays[f"core.lens.{name}"]
        for name in ("signal", "near", "far", "knots", "bends", "centre", "scale")
    )
    gain, filters = BOUND / (4 * reach), []
    mixing = np.zeros((len(signal), 1 + bends.size + len(signal)))
    mixing[:, 0] = -centre
    for i in range(1, len(signal)):
        lags = [near[i], far[i]] if far[i] > 0 else [near[i]]
        hinges = [
            (gain * knot + BOUND, bend)
            for knot, bend in zip(knots[i], bends[i], strict=True)
            if bend
        ]
        for threshold, slope in [(0.0, 1.0), *hinges]:
            filters.append(
                Filter([signal[i]] * len(lags), lags, [gain, -gain][: len(lags)], threshold)
            )
            mixing[i, len(filters)] = slope / gain
        mixing[i, 0] += BOUND / gain * bends[i].sum()
    mixing /= scale[:, None]
    mixing[0, 0] = 1
    return bank_of(filters), mixing[:, : 1 + len(filters)]
