"""hmmlearn and dynamax, as their users would run them: on z-scored channels, with 100 EM rounds."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from hmmlearn.hmm import GaussianHMM

from benchmarks.series import standardised
from hmmann_ros.arrays import Floats, Ints

ROUNDS = 100

logging.getLogger("hmmlearn").setLevel(logging.ERROR)
os.environ.setdefault("XLA_FLAGS", "--xla_cpu_multi_thread_eigen=false")
os.environ.setdefault("JAX_PLATFORMS", "cpu")


def hmmlearn(y: Floats, covariance: str, counts: range = range(1, 11)) -> Ints:
    """The labels of the Gaussian HMM with the best BIC. `covariance` is "diag" or "full"."""
    z, fits = standardised(y), []
    for count in counts:
        with suppress(ValueError):  # A state can lose all its steps, and its covariance with them.
            model = GaussianHMM(count, covariance, n_iter=ROUNDS, random_state=0).fit(z)
            fits.append((model.bic(z), model))
    return min(fits, key=lambda fit: fit[0])[1].predict(z) if fits else np.zeros(len(y), dtype=int)


def dynamax(y: Floats, states: int) -> Ints:
    """The labels of a linear autoregressive HMM, which has to be told the count."""
    import jax

    jax.config.update("jax_enable_x64", True)  # In single precision, EM often ends in NaN.
    z = jax.numpy.asarray(standardised(y))
    model, parameters, properties = _autoregressive(z, states)
    inputs = model.compute_inputs(z)
    parameters, _ = model.fit_em(parameters, properties, z, inputs, ROUNDS, verbose=False)
    return np.asarray(model.most_likely_states(parameters, z, inputs))


def dynamax_filter(y: Floats, states: int) -> Callable[[], object]:
    """A function that filters `y` with one jitted call a step, waiting for each result."""
    import jax
    from dynamax.hidden_markov_model.inference import _condition_on, _predict

    z = standardised(y).astype(np.float32)
    model, parameters, _ = _autoregressive(z, states)

    @jax.jit
    def step(predicted: Any, now: Any, before: Any) -> tuple[Any, Any]:
        def log_likelihood(state: Any) -> Any:
            emission = model.emission_component.distribution(parameters.emissions, state, before)
            return emission.log_prob(now)

        filtered, _ = _condition_on(predicted, jax.vmap(log_likelihood)(np.arange(states)))
        return _predict(filtered, parameters.transitions.transition_matrix), filtered

    def run() -> None:
        predicted = parameters.initial.probs
        for before, now in zip(np.roll(z, 1, axis=0), z, strict=True):
            predicted, filtered = step(predicted, now, before)
            filtered.block_until_ready()

    return run


def _autoregressive(z: Any, states: int) -> tuple[Any, Any, Any]:
    from dynamax.hidden_markov_model import LinearAutoregressiveHMM
    from jax.random import PRNGKey

    model = LinearAutoregressiveHMM(states, z.shape[1], num_lags=1)
    return model, *model.initialize(PRNGKey(0), method="kmeans", emissions=z)
