"""The second paper's descriptors according to openSMILE and Praat, on the frames of `descriptors`."""

import numpy as np
import opensmile
import parselmouth
from parselmouth.praat import call

from demeanor.core.signal import RATE

IS10_NAMES = {
    **{f"mfcc_{order}": f"mfcc_sma[{order}]" for order in range(15)},
    **{f"log_mel_{band}": f"logMelFreqBand_sma[{band}]" for band in range(8)},
}
EMOBASE_NAMES = {f"lsf_{order}": f"lspFreq_sma[{order}]" for order in range(8)}


def from_opensmile(samples):
    """Cepstra, bands and line spectral frequencies. They end a few frames before ours."""
    columns = {}
    for feature_set, names in (
        (opensmile.FeatureSet.IS10, IS10_NAMES),
        (opensmile.FeatureSet.emobase, EMOBASE_NAMES),
    ):
        smile = opensmile.Smile(feature_set, opensmile.FeatureLevel.LowLevelDescriptors)
        table = smile.process_signal(samples, RATE)
        columns |= {name: table[theirs].to_numpy()[:-3] for name, theirs in names.items()}
    return columns


def from_praat(samples, times):
    """F0 is NaN where unvoiced. Loudness is intensity to the power 0.3."""
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch, intensity = sound.to_pitch(0.01, 60, 600), sound.to_intensity(100, 0.01)
    return {
        "f0": np.array([pitch.get_value_at_time(time) for time in times]),
        "loudness": 10 ** (0.03 * np.interp(times, intensity.xs(), intensity.values[0])),
    }


def praat_perturbation(samples, spans):
    """Local jitter and shimmer over each (start, end), shape (n, 2). NaN where there are too few cycles."""
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pulses = call(sound, "To PointProcess (periodic, cc)", 60, 600)
    return np.array(
        [
            (
                call(pulses, "Get jitter (local)", *span, 0.0001, 0.02, 1.3),
                call([sound, pulses], "Get shimmer (local)", *span, 0.0001, 0.02, 1.3, 1.6),
            )
            for span in spans
        ]
    )
