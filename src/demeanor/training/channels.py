"""Random rooms, noises and microphones for a batch of speech, so that a network cannot use them as cues."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.fft import irfft, rfft

from demeanor.core.signal import RATE
from demeanor.training.loop import DEVICE

_ECHO_SAMPLES = 8192
_LEFT_CLEAN = 0.2


@dataclass(frozen=True)
class Channels:
    """`echoing` and `telephones` are shares of the clips, and `colour_db` is a microphone's usual unevenness."""

    echoing: float
    telephones: float
    colour_db: float
    worst_snr_db: float

    def __call__(self, speech: Tensor) -> Tensor:
        """Shape (clips, samples), as other places and recorders might have caught it."""
        n, length = speech.shape
        # Few sizes, as a GPU plans each one afresh.
        size = 1 << (length + _ECHO_SAMPLES // 2).bit_length()
        hertz = torch.linspace(1, RATE / 2, size // 2 + 1, device=DEVICE)
        voices = rfft(speech, size) * (1 + _echo(n, hertz) * chance(n, self.echoing))
        hiss = torch.randn_like(voices) * _curve(hertz, 4, tilt_db=between(n, -18, 3))
        crowd = voices.roll(1, 0) + voices.roll(2, 0) + voices.roll(3, 0)
        # The hiss fills the whole of the transform, and the speech only its start.
        hiss *= (size / length) ** 0.5 * _below(voices, hiss, between(n, self.worst_snr_db, 40))
        crowd *= _below(voices, crowd, between(n, 13, 30))
        sound = voices + hiss * chance(n, 0.75) + crowd * chance(n, 0.15)
        heard = irfft(sound * self._microphone(n, hertz), size)[:, :length]
        ceiling = heard.std(dim=1, keepdim=True) * torch.where(chance(n, 0.1), between(n, 1.5, 6), 100)
        return torch.where(chance(n, _LEFT_CLEAN), speech, heard.clamp(-ceiling, ceiling))

    def _microphone(self, n: int, hertz: Tensor) -> Tensor:
        telephone = chance(n, self.telephones)
        low = torch.where(telephone, between(n, 200, 400), between(n, 10, 150))
        high = torch.where(telephone, between(n, 3200, 4000), between(n, 5500, 12_000))
        colour = _curve(hertz, self.colour_db, tilt_db=1.3 * self.colour_db * torch.randn_like(low))
        return colour * ((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 32)).rsqrt()


def between(n: int, low: float, high: float) -> Tensor:
    """A column of `n` uniform draws."""
    return torch.empty(n, 1, device=DEVICE).uniform_(low, high)


def chance(n: int, share: float) -> Tensor:
    return between(n, 0, 1) < share


def _echo(n: int, hertz: Tensor) -> Tensor:
    """The spectra of echoes that fall 60 dB in 0.1 to 0.8 s, sooner in the treble, some with distinct reflections."""
    seconds = torch.arange(_ECHO_SAMPLES, device=DEVICE) / RATE
    decays = between(n, 0.1, 0.8) * torch.stack([between(n, 1, 1), between(n, 0.4, 1)])
    noise = torch.randn(2, n, _ECHO_SAMPLES, device=DEVICE)
    tails = noise * noise.abs() ** between(n, 0, 2) * 10 ** (-3 * seconds / decays)
    tails *= seconds > between(n, 0.001, 0.01)
    bass, treble = rfft(tails / tails.norm(dim=2, keepdim=True), 2 * len(hertz) - 2)
    height = (hertz / 4000).clamp(max=1)
    echo: Tensor = (bass * (1 - height).sqrt() + treble * height.sqrt()) * 10 ** (between(n, -15, 4) / 20)
    return echo


def _curve(hertz: Tensor, spread_db: float, *, tilt_db: Tensor, knots: int = 11) -> Tensor:
    """Random gains, joined by straight lines between knots that lie about evenly in pitch."""
    slope = torch.linspace(-1, 1, knots, device=DEVICE)
    gains_db = torch.randn(len(tilt_db), knots, device=DEVICE) * spread_db + slope * tilt_db
    pitch = (hertz / 150).log1p()
    distances = (pitch / pitch[-1] * (knots - 1) - torch.arange(knots, device=DEVICE)[:, None]).abs()
    gains: Tensor = 10 ** (gains_db @ (1 - distances).clamp(min=0) / 20)
    return gains


def _below(voices: Tensor, background: Tensor, snr_db: Tensor) -> Tensor:
    """The gain that puts each background `snr_db` under its voice."""
    voice, other = (torch.linalg.vector_norm(each, dim=1, keepdim=True) for each in (voices, background))
    gain: Tensor = voice / (other + 1e-9) * 10 ** (-snr_db / 20)
    return gain
