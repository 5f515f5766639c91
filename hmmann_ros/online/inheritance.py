"""Carry concepts' networks over from one model to the next, whose standard units differ."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace

import numpy as np

from hmmann_ros.arrays import Floats
from hmmann_ros.model.model import Model


def with_networks_of(old: Model, concepts: Iterable[int], new: Model) -> Model:
    networks, plasticity = deepcopy((new.core.networks, new.plasticity))
    theirs, (conversion, gains) = old.core.networks, _conversion(old, new)
    direct = 1 + len(old.schema.names)
    before, after = ({c.id: c.states[0] for c in model.concepts} for model in (old, new))
    for i, k in ((before[concept], after[concept]) for concept in concepts):
        networks.units[k], networks.widths[k] = theirs.units[i], theirs.widths[i]
        networks.units[k, :, :direct] = theirs.units[i, :, :direct] @ conversion[:direct, :direct]
        networks.readouts[k] = theirs.readouts[i] @ conversion / gains[:, None]
        networks.variances[k] = theirs.variances[i] / gains**2
        plasticity.variances[k] = old.plasticity.variances[i] / gains**2
        plasticity.preconditioners[k] = (
            conversion.T @ old.plasticity.preconditioners[i] @ conversion
        )
    return replace(new, core=new.core._replace(networks=networks), plasticity=plasticity)


def _conversion(old: Model, new: Model) -> tuple[Floats, Floats]:
    """The matrix from what feeds a new read-out to what feeds an old one; the same for a change."""
    was, now, (_, units, _) = old.core.scaling, new.core.scaling, new.core.networks.units.shape
    scales = now.scale / was.scale
    gains = scales * now.pace / was.pace
    predicted = gains[: len(new.schema.predict)]
    conversion = np.diag(np.concatenate([[1], scales, gains, predicted, np.ones(units)]))
    conversion[1 : 1 + len(scales), 0] = (now.centre - was.centre) / was.scale
    return conversion, predicted
