"""The first layer of the segmentation network, with two fifths of its arithmetic.

The published layer filters the sound at every tenth sample, and keeps the greatest magnitude in every three steps.
Here only the middle step is computed. The filters are narrow and come in pairs, a cosine and a sine, so the steps on
either side follow from turning each pair's phase.
"""

from typing import TYPE_CHECKING

import numpy as np

from demeanor.core.arrays import Floats

if TYPE_CHECKING:
    from onnx import ModelProto

STRIDE, _STEP, _TAPS = 30, 10, 9
# The network leans most on its lowest and highest filters, so their side steps are computed in full.
_EXACT = [0, 1, 38, 39, 40, 41, 78, 79]
# The greater of |a| and |b| is |a + b| / 2 + |a - b| / 2.
_GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
filterbank (float[windows, strides, 30] sound) => (float[windows, 80, steps] peaks) {
    phases = Transpose <perm = [0, 2, 1]> (sound)
    filtered = Conv (phases, filters)
    middle = Gather <axis = 1> (filtered, middles)
    even = Gather <axis = 1> (filtered, evens)
    odd = Gather <axis = 1> (filtered, odds)
    turned_even = Mul (even, cos)
    turned_odd = Mul (odd, sin)
    raised_middle = Add (middle, offsets)
    raised_even = Add (turned_even, offsets)
    middle_size = Abs (raised_middle)
    even_size = Abs (raised_even)
    odd_size = Abs (turned_odd)
    side_size = Add (even_size, odd_size)
    peaks = Max (middle_size, side_size)
}
"""


def filterbank(filters: Floats, offset: float) -> "ModelProto":
    """From sound in rows of `STRIDE` samples, to which `offset` is added, to each filter's peaks.

    `filters`, shape (80, 251), are the cosines and then the sines.
    """
    import onnx

    n, length = filters.shape
    middle = np.pad(filters, ((0, 0), (_STEP, _TAPS * STRIDE + STRIDE - _STEP - length)))
    early, late = (np.roll(middle[_EXACT], shift, axis=1) for shift in (-_STEP, _STEP))
    # The late step's last tap, which the filters' window has all but closed, would cost a tenth more.
    taps = np.concatenate([middle, (early + late) / 2, (early - late) / 2])[:, : _TAPS * STRIDE]
    turns = 2 * np.pi * _STEP * np.abs(np.fft.rfft(filters, 4096)).argmax(axis=1, keepdims=True) / 4096
    evens, odds = np.arange(n), np.roll(np.arange(n), n // 2)
    evens[_EXACT], odds[_EXACT] = np.arange(n, len(taps)).reshape(2, -1)
    cos, sin = np.array([np.cos(turns), np.sin(turns)], np.float32)
    cos[_EXACT] = sin[_EXACT] = 1
    weights = {
        "filters": taps.reshape(-1, _TAPS, STRIDE).swapaxes(1, 2),
        "offsets": offset * filters.sum(axis=1, keepdims=True),
    } | {"middles": np.arange(n), "evens": evens, "odds": odds, "cos": cos, "sin": sin}
    model = onnx.parser.parse_model(_GRAPH)
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name) for name, value in weights.items()
    )
    return model
