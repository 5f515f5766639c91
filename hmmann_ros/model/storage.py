"""A model as named arrays: `core.*`, `plasticity.*`, `section.*`, and a `header` in JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from hmmann_ros.model.archive import Arrays, damaged, read_archive, write_archive
from hmmann_ros.model.model import Model
from hmmann_ros.model.network import idle_networks
from hmmann_ros.model.plasticity import Plasticity
from hmmann_ros.model.results import Concept
from hmmann_ros.model.schema import Schema
from hmmann_ros.model.stepping import Core

_KIND, _SECTION = "segmenter model", "section."


def save(model: Model, path: str | Path) -> None:
    header = {
        "schema": asdict(model.schema),
        "concepts": [concept._asdict() for concept in model.concepts],
        "next_id": model.next_id,
        "origin": model.origin,
    }
    arrays = dict([*_flatten(model.core, "core"), *_flatten(model.plasticity, "plasticity")])
    arrays["header"] = np.array(json.dumps(header))
    write_archive(path, _KIND, arrays | {_SECTION + n: a for n, a in model.sections.items()})


def load(path: str | Path) -> Model:
    arrays = read_archive(path, _KIND)
    try:
        header = json.loads(str(arrays["header"]), object_hook=_with_tuples)
        model = Model(
            Schema(**header["schema"]),
            _assemble(Core, arrays, "core"),
            _assemble(Plasticity, arrays, "plasticity"),
            tuple(Concept(**concept) for concept in header["concepts"]),
            header["next_id"],
            header["origin"],
            {n.removeprefix(_SECTION): a for n, a in arrays.items() if n.startswith(_SECTION)},
        )
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error
    if not _fits_together(model):
        raise damaged(path)
    return model


def _fits_together(model: Model) -> bool:
    """Compiled code does not check its indices, so arrays of the wrong shape must not reach it."""
    scaling, lens, signatures, labelling, networks, chain, _ = model.core
    signals, states, features = len(model.schema.names), len(model.meanings) - 1, len(lens.signal)
    idle = idle_networks(states, signals, len(model.schema.predict), networks.units.shape[1])
    expected = [
        *((part, (signals,)) for part in scaling),
        *((part, (features, *part.shape[1:])) for part in (*lens, signatures.weights)),
        (lens.bends, lens.knots.shape),
        *((part, blank.shape) for part, blank in zip(networks, idle, strict=True)),
        *((each.transitions, (states, states)) for each in (chain, labelling.chain)),
        (signatures.whiteners, (states - 1, features, features)),
        (model.plasticity.preconditioners, (states, *idle.readouts.shape[2:] * 2)),
    ]
    return all(part.shape == shape for part, shape in expected)


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, tuple):
        for field, part in value._asdict().items():  # type: ignore[attr-defined]
            yield from _flatten(part, f"{name}.{field}")
    else:
        yield name, np.asarray(value)


def _assemble(kind: Any, arrays: Arrays, name: str) -> Any:
    if hasattr(kind, "_fields"):
        fields = get_type_hints(kind).items()
        return kind(*(_assemble(part, arrays, f"{name}.{field}") for field, part in fields))
    if not np.isfinite(arrays[name]).all():
        raise ValueError(name)
    return kind(arrays[name]) if kind in (int, float) else np.ascontiguousarray(arrays[name])


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
