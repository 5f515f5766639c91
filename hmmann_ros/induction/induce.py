"""From experiences to a model: the whole of a fit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmann_ros import constants
from hmmann_ros.arrays import Bools, Ints
from hmmann_ros.errors import HmmannError
from hmmann_ros.hmm.chain import run_lengths, typical_run
from hmmann_ros.induction.build import TRAINING_STEPS, Built, build
from hmmann_ros.induction.concepts import Finder
from hmmann_ros.induction.describe import describe
from hmmann_ros.induction.filters import choose_bank, telling_signals
from hmmann_ros.induction.identity import Past, claims, inherit_ids
from hmmann_ros.induction.kmeans import renumbered
from hmmann_ros.induction.standardise import measure_scaling, standardised
from hmmann_ros.model.hindsight import look_back, trace
from hmmann_ros.model.model import Model
from hmmann_ros.model.schema import MOST_SIGNALS, Schema
from hmmann_ros.model.steps import Steps

LEAST_STEPS = 10
_LOOKS = 3


class Options(NamedTuple):
    seed: int = 0
    detail: float = 1.0
    timescale: float = 0.0
    """In seconds, or in steps if the schema has no rate. 0 takes it from the data."""


class Induced(NamedTuple):
    model: Model
    concept: Ints
    """T: each step's concept, in hindsight."""


def induce(
    steps: Steps,
    schema: Schema,
    options: Options,
    past: Past | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Induced:
    check_size(steps)
    past = past or Past.blank(len(steps.first))
    random, present = np.random.default_rng(options.seed), ~steps.absent(schema.patience)

    scaling = measure_scaling(steps)
    standard = standardised(steps, scaling)
    signals = telling_signals(standard)
    bank = choose_bank(standard, signals, random)

    progress("finding concepts")
    timescale = schema.steps_in(options.timescale)
    finder = Finder(standard, signals, bank, timescale, options.detail, random)
    marks = np.where(present & (past.marks > 0), past.marks, -1)
    known = np.where(present & np.isin(past.concept, past.lasting), past.concept, -1)
    labels = _first_labels(finder, present, marks, known, past)

    progress("training networks")
    lasting = (marks >= 0) | (known >= 0)
    for look in range(1, _LOOKS + 1):
        built = build(steps, labels + 1, scaling, bank, schema.patience)
        found = hindsight_of(built, steps)
        revised = _revised(finder, present, labels, found - 1, lasting) if look < _LOOKS else None
        if revised is None:
            break
        labels = revised

    ids = inherit_ids(labels, past, np.unique(marks[marks >= 0]).tolist())
    model, concept = finish(built, found, ids, steps, schema, options.timescale, past.next_id)
    names = {id_: past.names[id_] for id_ in ids if id_ in past.names}
    return Induced(model.renamed(names), np.where(marks >= 0, marks, concept))


def _first_labels(finder: Finder, present: Bools, marks: Ints, known: Ints, past: Past) -> Ints:
    """The marked concepts, then those that last or are found. `marks` and `known` hold ids."""
    lasting, taught = (known >= 0).any(), renumbered(marks)
    parts = renumbered(known) if lasting else finder.find(present)
    claimed = claims(parts, taught)
    for part, id_ in enumerate(np.unique(known[known >= 0])):
        own = np.unique(marks[marks >= 0]) == id_
        # A concept with a name and no marks of its own has only its steps to keep it.
        claimed[part] = own | (claimed[part] & (own.any() or id_ not in past.names))
        if claimed[part].sum() == 1:
            taught[(parts == part) & (marks < 0)] = claimed[part].argmax()
    # The other steps of a claimed part go by what they look like, once a model knows the marks.
    free = renumbered(
        np.where(np.append(claimed.any(axis=1), True)[parts] | (taught >= 0), -1, parts)
    )
    if lasting and free.max() >= 0:
        free = finder.split_by_level(free)
    labels = np.where(free >= 0, taught.max() + 1 + free, taught)
    return _with_news(labels, finder, present & (known < 0) & (marks < 0)) if lasting else labels


def _revised(
    finder: Finder, present: Bools, labels: Ints, found: Ints, lasting: Bools
) -> Ints | None:
    """The labels to train on again, now that a model has `found` those of all steps, or None."""
    # A concept that wins no step would be one in name only.
    idle = np.setdiff1d(labels[labels >= 0], [*np.unique(found), *np.unique(labels[lasting])])
    kept = np.where(labels < 0, found, labels)
    kept = renumbered(np.where(np.isin(kept, idle) & (found.max() >= 0), -1, kept))
    # The search saw a sample of long data, and may have missed something rare.
    revised = _with_news(kept, finder, present & (found < 0) & (labels < 0))
    sparse = 2 * np.sum(labels >= 0) < np.minimum(np.sum(revised >= 0), TRAINING_STEPS)
    return revised if sparse or len(idle) or revised.max() > kept.max() else None


def hindsight_of(built: Built, steps: Steps) -> Ints:
    """T: the position of each step's concept, from 1 up, or 0."""
    filtered = trace(built.parameters, steps).filtered
    return look_back(built.parameters, filtered, steps).concept.clip(0)


def finish(
    built: Built,
    found: Ints,
    ids: list[int],
    steps: Steps,
    schema: Schema,
    timescale: float = 0.0,
    next_id: int = 1,
) -> Induced:
    """Describe the concepts that were `found`, which are to have these ids."""
    parameters, plasticity = built
    sound = np.where(np.isnan(standardised(steps, parameters.scaling).values), np.nan, steps.values)
    concepts = describe(steps._replace(values=sound), found, ids, parameters.groups, schema)
    timescale = timescale or schema.duration_of(typical_run(found - found.any(), steps.first))
    model = Model(
        schema,
        parameters,
        plasticity,
        tuple(sorted(concepts)),
        max(next_id, max(ids) + 1),
        timescale,
    )
    return Induced(model, np.array([0, *ids])[found])


def _with_news(labels: Ints, finder: Finder, unfamiliar: Bools) -> Ints:
    """With new concepts for the `unfamiliar` steps, if they last and there is room."""
    hold = finder.hold(labels)
    lasting = unfamiliar & (run_lengths(unfamiliar.astype(np.int64), finder.standard.first) >= hold)
    least = max(hold, constants.RECURRENCES * constants.LEAST_HOLD)
    if lasting.sum() < least:
        return labels
    news = finder.find(lasting)
    # The way into and out of what is new is unfamiliar too, but is no behaviour.
    news[run_lengths(news, finder.standard.first) < constants.LEAST_HOLD] = -1
    news = renumbered(np.where(np.bincount(news + 1)[news + 1] >= least, news, -1))
    room = constants.MOST_CONCEPTS - labels.max() - 1
    return np.where((news >= 0) & (news < room), labels.max() + 1 + news, labels)


def check_size(steps: Steps) -> None:
    if not steps.predicted:
        raise HmmannError("There is no signal to predict. Pass at least one.")
    if (signals := steps.values.shape[1]) > MOST_SIGNALS:
        raise HmmannError(f"{signals} signals are too many. Choose at most {MOST_SIGNALS}.")
    if (seen := np.count_nonzero(steps.seen)) < LEAST_STEPS:
        raise HmmannError(
            f"Learning needs at least {LEAST_STEPS} steps with a predicted value, not {seen}."
        )
