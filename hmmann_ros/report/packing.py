"""A series of numbers as a compact element of the page. `unpack` in basics.js reads it."""

import base64
import zlib

import numpy as np

from hmmann_ros.arrays import Floats, Ints

EXACT, TIME, VALUE, ESTIMATE, ROUGH = 52, 36, 24, 9, 4
"""How many of a double's 52 bits of fraction are kept."""


def bits_for(values: Floats) -> int:
    """More for a signal far from zero, such as a northing, so that its changes keep theirs."""
    if not len(seen := values[np.isfinite(values)]):
        return VALUE
    low, middle, high = np.quantile(seen, [0.01, 0.5, 0.99])
    offset = np.log2(max(abs(middle) / (high - low), 1)) if high > low else EXACT
    return min(VALUE + int(offset), EXACT)


def coarsened(predicted: Floats, margin: Floats) -> Floats:
    """To a small part of their intervals. The zero bits that this leaves compress to nothing."""
    grid = np.ldexp(1.0, np.frexp(margin)[1] - ESTIMATE)
    return np.asarray(np.rint(predicted / grid) * grid)


def element(name: str, series: Floats | Ints, bits: int) -> str:
    """Rounded doubles, with the first byte of every one, then the second: that compresses well."""
    dropped = np.uint64(52 - bits)
    half = np.uint64(1) << dropped >> np.uint64(1)
    rounded = (series.astype(np.float64).view(np.uint64) + half) >> dropped << dropped
    planes = rounded.astype(">u8").view(np.uint8).reshape(-1, 8).T[: -(-(12 + bits) // 8)]
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # As small on such bytes, and far quicker.
    text = base64.b64encode(packer.compress(planes.tobytes()) + packer.flush()).decode()
    return f'<script type="application/octet-stream" id="series-{name}">{text}</script>\n'
