"""Ridge regression that is only as bold as held-out steps allow."""

from typing import NamedTuple

import numpy as np

from hmmann_ros.arrays import Floats

_FOLDS = 5
_RIDGES = np.array([1e12, 1e4, 1e3, 100, 10, 1, 0.1, 1e-2, 1e-3, 1e-5])


class Regression(NamedTuple):
    coefficients: Floats
    """d x F"""
    errors: Floats
    """T x d. NaN where the target is."""
    held_out: Floats
    """T x d: the errors of fits that did not see the step, nor its neighbours."""


def regress(inputs: Floats, targets: Floats) -> Regression:
    """T x F inputs and T x d targets, which may be missing. Each target gets its own ridge."""
    missing = np.isnan(targets)
    targets = np.where(missing, 0.0, targets)
    gram = inputs.T @ inputs
    if missing.any():
        projection = np.linalg.solve(gram + np.eye(len(gram)), inputs.T)
        for _ in range(8):  # EM: what the fit expects stands in for what is missing.
            targets = np.where(missing, inputs @ (projection @ targets), targets)
    cross = inputs.T @ targets

    folds = list(zip(*(np.array_split(a, _FOLDS) for a in (inputs, targets)), strict=True))
    fits, losses = [], np.zeros((len(_RIDGES), targets.shape[1]))
    for x, y in folds:
        fold_gram, fold_cross = x.T @ x, x.T @ y
        fits.append(_ridge_path(gram - fold_gram, cross - fold_cross))
        losses += (fits[-1] * (fold_gram @ fits[-1] - 2 * fold_cross)).sum(axis=1)
    choice, outputs = losses.argmin(axis=0), np.arange(targets.shape[1])

    coefficients = _ridge_path(gram, cross)[choice, :, outputs]
    held_out = [y - x @ fit[choice, :, outputs].T for (x, y), fit in zip(folds, fits, strict=True)]
    errors = targets - inputs @ coefficients.T, np.concatenate(held_out)
    return Regression(coefficients, *(np.where(missing, np.nan, each) for each in errors))


def _ridge_path(gram: Floats, cross: Floats) -> Floats:
    """ridges x F x d"""
    spectrum, basis = np.linalg.eigh(gram)
    shrunk = (basis.T @ cross) / (np.maximum(spectrum, 0) + _RIDGES[:, None])[:, :, None]
    path: Floats = basis @ shrunk
    return path
