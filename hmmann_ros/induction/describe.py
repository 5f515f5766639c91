"""Say in a few words what sets each concept apart."""

from collections.abc import Sequence

import numpy as np

from hmmann_ros.arrays import Bools, Floats, Ints
from hmmann_ros.hmm.chain import runs
from hmmann_ros.induction.traits import Trait, trait_of
from hmmann_ros.induction.wording import Wording, wordings
from hmmann_ros.model.results import Concept
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.steps import Steps

_BLOCKS, _BLOCK_STEPS = 8, 1000
_MOST_PHRASES = 3
_APART = 0.5
"""The contrast at which a signal tells two concepts apart."""


def describe(
    steps: Steps, path: Ints, ids: Sequence[int], groups: Ints, schema: Schema
) -> list[Concept]:
    """A concept for each of 1, 2, ... on `path`, with these ids and these groups of states."""
    starts, ends = runs(path, steps.first)
    lengths, traits = [], []
    for k in range(1, len(ids) + 1):
        lengths.append((ends - starts)[path[starts] == k])
        rows = _sampled(np.flatnonzero(path == k))
        run = np.cumsum(steps.at(rows).first, dtype=np.int64)
        traits.append([trait_of(values, run) for values in steps.values[rows].T])
    descriptions, total = _descriptions(traits, ids, schema), max(np.count_nonzero(path > 0), 1)
    return [
        Concept(
            id_,
            "",
            descriptions[k],
            float(lengths[k].sum() / total),
            float(np.median(lengths[k])) if len(lengths[k]) else 0.0,
            tuple(range(groups[k + 1], groups[k + 2])),
        )
        for k, id_ in enumerate(ids)
    ]


def _sampled(rows: Ints) -> Ints:
    """In blocks, since every nth step would give a swing a false frequency."""
    if len(rows) <= _BLOCKS * _BLOCK_STEPS:
        return rows
    return np.concatenate([part[:_BLOCK_STEPS] for part in np.array_split(rows, _BLOCKS)])


def _descriptions(traits: list[list[Trait]], ids: Sequence[int], schema: Schema) -> list[str]:
    """Brief where that is unique, else with ranges, else with the id."""
    by_signal = list(zip(*traits, strict=True))
    signals = wordings(schema, [_span(each) for each in by_signal])
    contrasts = np.stack([_contrasts(each) for each in by_signal], axis=1)
    wide = np.stack([_wide(each) for each in by_signal], axis=1)
    brief, full = (
        [
            _words(own, signals, np.delete(contrasts[k], k, axis=1), wide[k], in_full)
            for k, own in enumerate(traits)
        ]
        for in_full in (False, True)
    )
    texts = [short if brief.count(short) == 1 else full[k] for k, short in enumerate(brief)]
    return [
        text if texts.count(text) == 1 else f"{brief[k]} ({ids[k]})" for k, text in enumerate(texts)
    ]


def _words(
    own: list[Trait], signals: list[Wording], contrasts: Floats, wide: Bools, in_full: bool
) -> str:
    """How the robot moves, then what sets it apart. `contrasts` is signals x other concepts."""
    centred = np.array([s.is_zero(trait) for s, trait in zip(signals, own, strict=True)])
    zero = centred & ~wide
    body = [n for n, s in enumerate(signals) if s.directions and own[n].kind != "missing"]
    is_still = zero[body].all() and any(signals[n].is_speed for n in body)
    chosen = [n for n in body if not centred[n]][:_MOST_PHRASES]
    # A velocity that goes unmentioned is understood to be zero.
    implied = [n for n in body if zero[n] or n in chosen] if chosen or is_still else []
    alike = (contrasts[implied] < _APART).all(axis=0)
    # What a signal does says more than what it does not.
    weights = np.where(zero | [trait.kind == "missing" for trait in own], 0.4, 1.0)
    weights[implied] = 0
    while len(chosen) + is_still < _MOST_PHRASES:
        gains = weights * contrasts[:, alike].sum(axis=1)
        is_telling = (contrasts[:, alike] >= _APART).any(axis=1) & (weights > 0)
        if (chosen or is_still) and not is_telling.any():
            break
        chosen.append(int(np.lexsort((-weights, -gains, ~is_telling))[0]))
        weights[chosen[-1]] = 0
        alike &= contrasts[chosen[-1]] < _APART
    phrases = [signals[n].phrase(own[n], wide[n], in_full) for n in chosen]
    return "; ".join(["standing still", *phrases] if is_still else phrases)


def _span(traits: Sequence[Trait]) -> float:
    present = [trait for trait in traits if trait.kind != "missing"]
    return max(t.high for t in present) - min(t.low for t in present) if present else 0.0


def _wide(traits: Sequence[Trait]) -> Bools:
    """The concepts in which a signal ranges so widely that no value is typical."""
    spreads = np.array([trait.high - trait.low for trait in traits])
    least = min((t.high - t.low for t in traits if t.kind != "missing"), default=0.0)
    return np.asarray(spreads > max(_span(traits) / 2, 2 * least))


def _contrasts(traits: Sequence[Trait]) -> Floats:
    """How much one signal differs between each two concepts, from 0 to 1."""
    kind = np.array([trait.kind for trait in traits])
    low, high, pace = np.array([(t.low, t.high, t.pace) for t in traits]).T
    shift = np.abs(low - low[:, None]) + np.abs(high - high[:, None])
    blur = np.minimum(high - low, (high - low)[:, None]) + _span(traits) / 50
    of_values = shift / (shift + 2 * blur + 1e-300)
    of_paces = np.abs(pace - pace[:, None]) / (np.minimum(pace, pace[:, None]) + 1e-300)
    of_movement = np.maximum(of_paces.clip(max=1), kind != kind[:, None])
    # Any swing or trend counts, however slight, so it yields to a clear difference of level.
    return np.asarray(np.maximum(of_values, 0.9 * of_movement))
