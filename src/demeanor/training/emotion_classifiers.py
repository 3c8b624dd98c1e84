"""Training the six EC heads on a frozen ER, and exporting the two together."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Bools, Floats, Ints
from demeanor.core.schedule import Schedule
from demeanor.encoders.paper import LAYER_SHAPES, OUTPUTS, majority
from demeanor.io.networks import Network
from demeanor.stats.metrics import weighted_accuracy
from demeanor.training.export import read_weights, to_onnx
from demeanor.training.loop import DEVICE, fit, tensor
from demeanor.training.paper_networks import EmotionPrimitives, EmotionRegression, classifier_head


def with_classifiers(
    regression: EmotionRegression,
    seconds: Iterable[Floats],
    clips: Ints,
    intensities: Floats,
    held_out: Bools,
    schedules: Sequence[Schedule],
) -> Network:
    """`seconds` yields batches of shape (n, 84, 100), and `clips` says which clip each second is from.

    `intensities` and `held_out` have a row for each clip. Of all the epochs of all the `schedules`, each head
    is the one with the best weighted accuracy on the held-out clips.
    """
    with torch.no_grad():
        hidden = torch.cat([regression.to(DEVICE).layers(tensor(batch))[-1] for batch in seconds])
    network = EmotionPrimitives(regression)
    for index, present in enumerate(np.sign(intensities).T):
        rivals = [_fit_head(hidden, clips, present, held_out, schedule) for schedule in schedules]
        network.heads[index] = min(rivals, key=lambda rival: rival[0])[1]
    return _exported(network)


def untrained(trained: Network) -> Network:
    """Random networks that scale their input as `trained` does: the control for claims about transfer."""
    torch.manual_seed(0)
    spread = read_weights(trained)["regression.standardise.scale"].ravel()
    return _exported(EmotionPrimitives(EmotionRegression(tensor(spread))))


def _fit_head(
    hidden: Tensor, clips: Ints, present: Floats, held_out: Bools, schedule: Schedule
) -> tuple[float, nn.Module]:
    """The head, after its weighted error on the held-out clips."""
    torch.manual_seed(0)
    head = classifier_head()
    classes = [np.flatnonzero(((present == label) & ~held_out)[clips]) for label in (0, 1)]
    if not all(map(len, classes)):
        # The corpus lacks this emotion, so the head always says absent.
        for parameter in head.parameters():
            nn.init.zeros_(parameter)
        return 0, head
    half = schedule.batch // 2
    steps = len(np.unique(clips[classes[1]])) // half + 1
    labels = tensor(np.repeat([0, 1], half)).long()
    rows = np.flatnonzero((held_out & ~np.isnan(present))[clips])
    judged, owners = np.unique(clips[rows], return_inverse=True)
    validation = hidden[torch.from_numpy(rows)]

    def balanced(rng: Generator) -> list[Ints]:
        return list(np.hstack([rng.choice(members, (steps, half)) for members in classes]))

    def weighted_error() -> float:
        chances = head(validation).softmax(dim=1)[:, 1].detach().cpu().numpy()
        return 1 - float(weighted_accuracy(present[judged], majority(chances, owners)))

    can_validate = len(np.unique(present[judged])) == 2
    fit(
        head,
        balanced,
        lambda batch, _: F.cross_entropy(head(hidden[torch.from_numpy(batch)]), labels),
        schedule,
        validation_loss=weighted_error if can_validate else None,
    )
    return weighted_error() if can_validate else 0, head


def _exported(network: EmotionPrimitives) -> Network:
    second = torch.zeros(1, *LAYER_SHAPES[0])
    return Network(to_onnx(network, second, outputs=OUTPUTS, free_axes={0: "batch", 2: "frames"}))
