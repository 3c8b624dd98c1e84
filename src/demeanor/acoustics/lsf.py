"""Line spectral frequencies of an eighth-order linear predictor."""

import numpy as np

from demeanor.core.arrays import Floats

ORDER = 8


def line_spectral_frequencies(autocorrelation: Floats) -> Floats:
    """From lags 0 to 8, shape (9, n), to rising angles in (0, π), shape (8, n). Silence gives even steps."""
    predictor = _levinson(autocorrelation.astype(float))
    angles = np.empty((ORDER, predictor.shape[1]), np.float32)
    for offset, sign in enumerate((1, -1)):
        # Each of A(z) ± z⁻⁹ A(1/z), less its root at ∓1, is a palindrome, and so a quartic in 2 cos ω.
        terms = predictor[1:5] + sign * predictor[:4:-1]
        a = terms[0] - sign
        b = terms[1] - sign * a
        c = terms[2] - sign * b
        d = terms[3] - sign * c
        roots = _real_roots(a, b - 4, c - 3 * a, d - 2 * b + 2)
        angles[offset::2] = np.arccos((roots / 2).clip(-1, 1).astype(np.float32))
    return angles


def _levinson(lags: Floats) -> Floats:
    predictor = np.zeros_like(lags)
    predictor[0] = 1
    # A trace of white noise keeps silence and pure tones solvable.
    error = lags[0] * (1 + 1e-6) + 1e-30
    for order in range(1, ORDER + 1):
        reflection = -np.einsum("ij,ij->j", predictor[:order], lags[order:0:-1]) / error
        predictor[1 : order + 1] += reflection * predictor[order - 1 :: -1]
        error *= 1 - reflection**2
    return predictor


def _real_roots(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The falling roots of x⁴ + ax³ + bx² + cx + d, by Euler's resolvent cubic. All four must be real."""
    shift = a / 4
    square = shift * shift
    p = b - 6 * square
    q = c + shift * (8 * square - 2 * b)
    r = d - c * shift + square * (b - 3 * square)
    radius = np.sqrt(np.maximum(p * p + 12 * r, 1e-30))
    cosine = (2 * p * p * p - 72 * p * r + 27 * q * q) / (2 * radius * radius * radius)
    thirds = (np.arccos(cosine.clip(-1, 1)) - 2 * np.pi * np.arange(3)[:, None]) / 3
    large, middle, small = np.sqrt(np.maximum(radius * np.cos(thirds) - p, 0) / 6)
    small = np.copysign(small, -q)
    signs = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)
    return np.asarray(signs @ np.array([large, middle, small]) - shift)
