"""The one training loop, on a GPU when there is one."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike, DTypeLike
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from demeanor.core.arrays import Ints
from demeanor.core.progress import progress
from demeanor.core.schedule import Schedule
from demeanor.io.atomic import replacing

Batch = TypeVar("Batch")
DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# cuDNN's attention plans afresh for every length of clip.
torch.backends.cuda.enable_cudnn_sdp(False)
torch.backends.cuda.matmul.allow_tf32 = True
log = logging.getLogger(__name__)


def tensor(values: ArrayLike, kind: DTypeLike = np.float32) -> Tensor:
    """On the device that trains, without waiting for it."""
    return torch.tensor(np.asarray(values, kind)).to(DEVICE, non_blocking=True)


def half_precision(values: Tensor) -> AbstractContextManager[object]:
    """If `values` are on a CUDA GPU, which is several times as fast in it."""
    return torch.autocast("cuda", torch.bfloat16) if values.is_cuda else nullcontext()


def shuffled_batches(n_items: int, size: int, rng: Generator) -> list[Ints]:
    return list(np.split(rng.permutation(n_items), range(size, n_items, size)))


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Adam's moments drift into numbers so small that a CPU slows to a crawl on them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def fit(
    network: nn.Module,
    batches: Callable[[Generator], Sequence[Batch]],
    loss: Callable[[Batch, Generator], Tensor],
    schedule: Schedule,
    *,
    validation_loss: Callable[[], float] | None = None,
    rate_factors: Mapping[str, float] | None = None,
    checkpoint: Path | None = None,
    seed: int = 0,
) -> None:
    """Train the parameters that require gradients, and leave the network in eval mode.

    `batches` plans an epoch and `loss` scores one batch of it. With `validation_loss`, the best epoch is kept;
    without it, the last. `rate_factors` scales the rate of the network's parts, by name. A run resumes from
    `checkpoint`, which is rewritten after each epoch, so its name must change with the data and the settings.
    """
    network.to(DEVICE)
    optimizer = torch.optim.AdamW(
        _by_factor(network, rate_factors or {}), weight_decay=schedule.weight_decay, fused=True
    )
    best, best_loss, first_epoch, step = _weights(network), np.inf, 0, 0
    if checkpoint and checkpoint.exists():
        saved = load_file(checkpoint)
        network.load_state_dict({name: saved[name] for name in best})
        best = {name: saved[f"best/{name}"] for name in best}
        best_loss, (first_epoch, step) = float(saved["best_loss"]), saved["progress"].tolist()
        moments: dict[int, dict[str, Tensor]] = {}
        for _, index, name in (key.split("/") for key in saved if key.startswith("adam/")):
            moments.setdefault(int(index), {})[name] = saved[f"adam/{index}/{name}"]
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    for epoch in progress(range(first_epoch, schedule.epochs), "Training"):
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        network.train()
        losses = []
        for batch in batches(rng):
            for group in optimizer.param_groups:
                group["lr"] = group["factor"] * schedule.rate_at(epoch, step)
            optimizer.zero_grad()
            batch_loss = loss(batch, rng)
            batch_loss.backward()
            optimizer.step()
            losses.append(batch_loss.detach())
            step += 1
        network.eval()
        with torch.no_grad():
            epoch_loss = validation_loss() if validation_loss else -epoch
        mean_loss = float(sum(losses)) / max(len(losses), 1)
        log.debug("epoch %d: training loss %.4f, validation %.4f", epoch + 1, mean_loss, epoch_loss)
        if epoch_loss < best_loss:
            best, best_loss = _weights(network), epoch_loss
        if checkpoint:
            state = _weights(network) | {f"best/{name}": value for name, value in best.items()}
            for index, own in optimizer.state_dict()["state"].items():
                state |= {f"adam/{index}/{name}": value.cpu() for name, value in own.items()}
            state |= {"best_loss": torch.tensor(best_loss), "progress": torch.tensor([epoch + 1, step])}
            with replacing(checkpoint) as draft:
                save_file(state, draft)
    network.load_state_dict(best)
    network.eval()


def _by_factor(network: nn.Module, rate_factors: Mapping[str, float]) -> list[dict[str, object]]:
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            factors = (factor for part, factor in rate_factors.items() if name.startswith(f"{part}."))
            groups[next(factors, 1.0)].append(parameter)
    return [{"params": parameters, "factor": factor} for factor, parameters in groups.items()]


def _weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone().contiguous() for name, value in network.state_dict().items()}
