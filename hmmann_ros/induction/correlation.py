"""How many steps carry the information of one independent step."""

import numpy as np

from hmmann_ros.arrays import Floats


def correlation_time(series: Floats) -> Floats:
    """For each series along axis 0: its autocorrelations, summed up to the first negative one."""
    count = len(series)
    if count < 4:
        return np.ones(series.shape[1:])
    padded = 1 << (2 * count - 1).bit_length()
    spectrum = np.fft.rfft(series - series.mean(axis=0), padded, axis=0)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2, axis=0)[: count // 2]
    correlations = covariances / (covariances[0] + 1e-12)
    positive = correlations * np.logical_and.accumulate(correlations > 0, axis=0)
    time: Floats = np.maximum(2 * positive.sum(axis=0) - 1, 1)
    return time


def windows(series: Floats, length: int) -> Floats:
    """length x N x columns: the whole windows that T x columns divides into."""
    length = min(length, len(series))
    whole = series[: len(series) // length * length]
    return whole.reshape(-1, length, series.shape[1]).transpose(1, 0, 2)


def running_sum(series: Floats, length: int) -> Floats:
    """Along axis 0, over centred windows, which the ends cut short."""
    totals = np.concatenate([np.zeros_like(series[:1]), np.cumsum(series, axis=0)])
    starts = np.arange(len(series)) - length // 2
    ends = np.minimum(starts + length, len(series))
    return np.asarray(totals[ends] - totals[np.maximum(starts, 0)])
