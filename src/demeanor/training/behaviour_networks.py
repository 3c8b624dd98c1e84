"""The first paper's behaviour networks: from one speaker's sequence of primitives to their codes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from demeanor.encoders.paper import LAYER_SHAPES
from demeanor.training.paper_networks import er_convolutions

_CONTEXT_CHANNELS = (96, 96, 96, 128)
_CONTEXT_STRIDES = (2, 2, 1, 1)
_CONTEXT_DROPOUT = (0.4, 0.4, 0.4, 0.5)
_KERNEL = 3
_LONGEST_MEMORY = 100


class Recurrent(nn.Module):
    """B-BP and E-BP. With `frozen` under 4, rows are ER's activations at that depth, and the rest is learned."""

    def __init__(self, width: int, n_codes: int, *, frozen: int = 4) -> None:
        super().__init__()
        self.shape = LAYER_SHAPES[frozen] if frozen < 4 else (width, 1)
        self.convolutions = er_convolutions(skip=frozen)
        self.gru = nn.GRU(128 if frozen < 4 else width, 128, num_layers=2)
        self.head = nn.Sequential(nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, n_codes))
        # Update gates start with memories of every length (Tallec and Ollivier 2018), or the last step would
        # know only the last few seconds.
        for name in ("bias_ih_l0", "bias_ih_l1"):
            self.gru.get_parameter(name).data[128:256].uniform_(1, _LONGEST_MEMORY).log_()

    def forward(self, rows: Tensor) -> Tensor:
        """One sequence, shape (length, width), to (codes,)."""
        return self.head(self.gru(self._seconds(rows)[:, None])[0][-1, 0])  # type: ignore[no-any-return]

    def batch(self, sequences: Sequence[Tensor]) -> Tensor:
        lengths = [len(rows) for rows in sequences]
        states, _ = self.gru(pad_sequence(list(self._seconds(torch.cat(list(sequences))).split(lengths))))
        return self.head(states[torch.tensor(lengths) - 1, torch.arange(len(lengths))])  # type: ignore[no-any-return]

    def _seconds(self, rows: Tensor) -> Tensor:
        return self.convolutions(rows.reshape(-1, *self.shape)).amax(dim=2)  # type: ignore[no-any-return]


class ReducedContext(nn.Module):
    """Convolutions, each followed by an average over `pools[i]` steps, then the maximum over all time.

    The paper's dropout falls on single values, which raises a maximum in training but not afterwards, and so
    shifts every score. Unless `as_published`, it falls on whole channels.
    """

    def __init__(self, width: int, n_codes: int, *, pools: Sequence[int], as_published: bool = False) -> None:
        super().__init__()
        self.context = nn.Sequential()
        self.field, step = 1, 1
        """The rows that one step of the last convolution sees."""
        for inputs, outputs, stride, pool, dropout in zip(
            (width, *_CONTEXT_CHANNELS),
            _CONTEXT_CHANNELS,
            _CONTEXT_STRIDES,
            pools,
            _CONTEXT_DROPOUT,
            strict=False,
        ):
            self.context.extend([nn.Conv1d(inputs, outputs, _KERNEL, stride), nn.AvgPool1d(pool)])
            self.context.extend([nn.ReLU(), (nn.Dropout if as_published else nn.Dropout1d)(dropout)])
            self.field += (_KERNEL - 1) * step + (pool - 1) * step * stride
            step *= stride * pool
        self._stride = step
        self.head = nn.Sequential(
            nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, n_codes)
        )

    def forward(self, rows: Tensor) -> Tensor:
        """One sequence, shape (length, width), to (codes,). One shorter than the field is padded."""
        padded = F.pad(rows.T[None], (0, torch.clamp(self.field - torch.as_tensor(rows.shape[0]), min=0)))  # type: ignore[arg-type]
        return self.head(self.context(padded).amax(dim=2))[0]  # type: ignore[no-any-return]

    def batch(self, sequences: Sequence[Tensor]) -> Tensor:
        lengths = torch.tensor([len(rows) for rows in sequences]).clamp(min=self.field)
        padded = pad_sequence(list(sequences), batch_first=True).transpose(1, 2)
        steps = self.context(F.pad(padded, (0, int(lengths.max()) - padded.shape[2])))
        within = torch.arange(steps.shape[2]) * self._stride + self.field <= lengths[:, None]
        return self.head((steps * within[:, None].to(steps)).amax(dim=2))  # type: ignore[no-any-return]
