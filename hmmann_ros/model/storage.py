"""A model as the named arrays of its file. The names are the format, whatever the fields."""

import json
from dataclasses import asdict
from functools import reduce
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from hmmann_ros.arrays import Ints
from hmmann_ros.model.archive import Arrays
from hmmann_ros.model.network import input_count
from hmmann_ros.model.parameters import Parameters, Plasticity
from hmmann_ros.model.results import Concept
from hmmann_ros.model.schema import Schema


class Header(NamedTuple):
    """The array `header`, which is JSON."""

    schema: Schema
    concepts: tuple[Concept, ...]
    next_id: int
    origin: str
    timescale: float = 0.0
    provisional: bool = False

    def written(self) -> NDArray[np.str_]:
        concepts = [concept._asdict() for concept in self.concepts]
        return np.array(
            json.dumps(self._asdict() | {"schema": asdict(self.schema), "concepts": concepts})
        )

    @classmethod
    def parse(cls, arrays: Arrays) -> "Header":
        fields = json.loads(str(arrays["header"]), object_hook=_with_tuples)
        concepts = tuple(Concept(**concept) for concept in fields["concepts"])
        return cls(**fields | {"schema": Schema(**fields["schema"]), "concepts": concepts})


class Numbers(NamedTuple):
    parameters: Parameters
    plasticity: Plasticity


_LAYOUT = {
    "signal.centre": ("parameters.scaling.centre", "signals"),
    "signal.scale": ("parameters.scaling.scale", "signals"),
    "signal.usual_change": ("parameters.scaling.pace", "signals"),
    "signal.outlier_limit": ("parameters.scaling.reach", "signals"),
    "signal.autoregression": ("parameters.networks.autoregressions", "predicted own"),
    "state.start": ("parameters.chain.start", "states"),
    "state.transitions": ("parameters.chain.transitions", "states states"),
    "network.unit_weights": ("parameters.networks.units", "states units unit_inputs"),
    "network.unit_count": ("parameters.networks.widths", "states"),
    "network.readout": ("parameters.networks.readouts", "states predicted feeds"),
    "network.variance": ("parameters.networks.variances", "states predicted"),
    "network.trained_variance": ("plasticity.variances", "states predicted"),
    "network.inverse_curvature": ("plasticity.preconditioners", "states feeds feeds"),
    "region.centre": ("parameters.regions.centres", "states places"),
    "region.variance": ("parameters.regions.variances", "states places"),
    "region.peak": ("parameters.regions.peaks", "states"),
    "region.familiar_limit": ("parameters.regions.limit", ""),
    "filter.span": ("parameters.discriminant.bank.spans", "features"),
    "filter.threshold": ("parameters.discriminant.bank.thresholds", "features"),
    "filter.first_tap": ("parameters.discriminant.bank.taps", "filter_bounds"),
    "tap.signal": ("parameters.discriminant.bank.signals", "taps"),
    "tap.lag": ("parameters.discriminant.bank.lags", "taps"),
    "tap.weight": ("parameters.discriminant.bank.weights", "taps"),
    "discriminant.projection": ("parameters.discriminant.projection", "directions features"),
    "discriminant.memory": ("parameters.discriminant.memory", ""),
    "concept.first_state": ("parameters.groups", "concept_bounds"),
    "concept.centre": ("parameters.discriminant.centres", "concepts directions"),
    "concept.variance": ("parameters.discriminant.variances", "concepts directions"),
    "concept.peak": ("parameters.discriminant.peaks", "concepts"),
    "concept.mean_features": ("parameters.discriminant.features", "features concepts"),
    "label.network_weight": ("parameters.labelling.network_weight", ""),
    "label.discriminant_weight": ("parameters.labelling.discriminant_weight", ""),
    "label.most_evidence": ("parameters.labelling.bound", ""),
    "label.delay": ("parameters.labelling.delay", ""),
    "label.longest_gap": ("parameters.labelling.patience", ""),
    "surprise.misses": ("parameters.calibration.misses", "knots"),
    "surprise.values": ("parameters.calibration.surprises", "knots"),
    "surprise.bias_weight": ("parameters.calibration.bias_weight", ""),
}
"""Each array's name in the file, its field in memory, and its axes."""


def to_arrays(numbers: Numbers) -> dict[str, NDArray[Any]]:
    return {
        name: np.asarray(reduce(getattr, field.split("."), numbers))
        for name, (field, _) in _LAYOUT.items()
    }


def from_arrays(arrays: Arrays, signals: int, predicted: int, concepts: int) -> Numbers:
    """Compiled code does not check its indices, so arrays that do not fit raise a ValueError."""
    fields = {field: arrays[name] for name, (field, _) in _LAYOUT.items()}
    numbers: Numbers = _assemble(Numbers, fields, ())
    model = numbers.parameters
    units, bank = model.networks.units.shape[-2], model.discriminant.bank
    sizes = {
        "signals": signals,
        "predicted": predicted,
        "own": 4,
        "places": 2 * signals,
        "unit_inputs": 1 + signals + units,
        "feeds": input_count(signals, predicted) + units,
        "concepts": concepts + 1,
        "concept_bounds": concepts + 2,
        "states": model.groups[-1],
        "filter_bounds": len(bank.spans) + 1,
        "taps": bank.taps[-1],
    }
    for name, (_, axes) in _LAYOUT.items():
        for axis, size in zip(axes.split(), arrays[name].shape, strict=True):
            if sizes.setdefault(axis, size) != size:
                raise ValueError(name)
    bounded = [
        (bank.signals, signals - 1),
        (bank.lags, bank.spans.repeat(np.diff(bank.taps))),
        (model.networks.widths, units),
        (np.diff(model.groups) - 1, np.inf),
        (np.array([model.groups[0], bank.taps[0]]), 0),
    ]
    if sizes["knots"] < 2 or not all(
        np.all((part >= 0) & (part <= most)) for part, most in bounded
    ):
        raise ValueError("an index is out of range")
    return numbers


def _assemble(kind: Any, fields: Arrays, path: tuple[str, ...]) -> Any:
    if hasattr(kind, "_fields"):
        parts = get_type_hints(kind).items()
        return kind(*(_assemble(part, fields, (*path, name)) for name, part in parts))
    array = fields[".".join(path)]
    if not np.isfinite(array).all():
        raise ValueError(path)
    return (
        kind(array)
        if kind in (int, float)
        else np.ascontiguousarray(array, int if kind == Ints else float)
    )


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
