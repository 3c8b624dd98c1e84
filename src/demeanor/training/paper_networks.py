"""The first paper's emotion networks: ER, and the six EC heads on top of it."""

import torch
from torch import Tensor, nn

from demeanor.core.emotions import BASIC_EMOTIONS
from demeanor.encoders.paper import LAYER_SHAPES

_KERNELS = (10, 5, 5, 3)


def er_convolutions(*, skip: int = 0) -> nn.Sequential:
    """ER's convolutions, each with its ReLU, without the first `skip`."""
    return nn.Sequential(
        *(
            nn.Sequential(
                nn.Conv1d(LAYER_SHAPES[i][0], LAYER_SHAPES[i + 1][0], _KERNELS[i], stride=2), nn.ReLU()
            )
            for i in range(skip, len(_KERNELS))
        )
    )


class Standardise(nn.Module):
    """A fixed shift and scale, set from training data."""

    centre: Tensor
    scale: Tensor

    def __init__(self, centre: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.register_buffer("scale", scale)

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.centre) / self.scale


class EmotionRegression(nn.Module):
    """ER: kaldi84 of shape (batch, 84, frames) to six intensities in [-1, 1]."""

    def __init__(self, feature_spread: Tensor) -> None:
        super().__init__()
        self.standardise = Standardise(torch.zeros(1), feature_spread[:, None])
        self.convolutions = er_convolutions()
        self.dense = nn.Sequential(nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.intensity = nn.Linear(128, len(BASIC_EMOTIONS))

    def layers(self, features: Tensor) -> list[Tensor]:
        """The output of each convolution, then of the second dense layer."""
        outputs = [self.standardise(features)]
        for convolution in self.convolutions:
            outputs.append(convolution(outputs[-1]))
        return [*outputs[1:], self.dense(outputs[-1].amax(dim=2))]

    def forward(self, features: Tensor) -> Tensor:
        return self.intensity(self.layers(features)[-1])  # type: ignore[no-any-return]


def classifier_head() -> nn.Sequential:
    """EC for one emotion: ER's last hidden layer to the logits of absent and present."""
    return nn.Sequential(nn.Linear(128, 64), nn.PReLU(), nn.Linear(64, 64), nn.PReLU(), nn.Linear(64, 2))


class EmotionPrimitives(nn.Module):
    """ER and its EC heads as one network, with the outputs that `primitives.paper` names."""

    def __init__(self, regression: EmotionRegression) -> None:
        super().__init__()
        self.regression = regression
        self.heads = nn.ModuleList(classifier_head() for _ in BASIC_EMOTIONS)

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        *convolved, hidden = self.regression.layers(features)
        return *convolved, torch.stack([head(hidden).softmax(dim=1)[:, 1] for head in self.heads], dim=1)
