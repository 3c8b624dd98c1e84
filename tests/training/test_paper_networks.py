"""The networks, against the papers' specification."""

import numpy as np
import pytest
import torch

from demeanor.encoders import paper
from demeanor.models.recipes import RECIPES
from demeanor.training.behaviour import _until_converged, masked_loss
from demeanor.training.manifold import draw_neighbours, train_manifold, train_through_channels
from demeanor.training.paper_networks import EmotionRegression, er_convolutions


def size(network):
    return sum(parameter.numel() for parameter in network.parameters() if parameter.requires_grad)


def rows_seen_by_first_output(layers, width, length):
    for parameter in layers.parameters():
        torch.nn.init.constant_(parameter, 0.01)
    rows = torch.ones(1, width, length, requires_grad=True)
    layers.eval()(rows)[0, 0, 0].backward()
    return int(rows.grad[0, 0].count_nonzero())


def test_er_has_the_papers_size_and_lengths():
    network = EmotionRegression(torch.ones(84))
    assert size(network) == 243_878
    assert [layer.shape[2] for layer in network.layers(torch.zeros(1, 84, 100))[:4]] == [46, 21, 9, 4]
    assert rows_seen_by_first_output(er_convolutions(), 84, 200) == paper.FIELD


@pytest.mark.parametrize(
    ("name", "width", "expected"),
    [
        ("bbp", 6, 159_877),
        ("ebp0", 8400, 416_805),
        # Less one convolution each: 84*96*10 + 96, then 96*96*5 + 96 twice.
        ("ebp1", 4416, 336_069),
        ("ebp2", 2016, 289_893),
        ("ebp3", 864, 243_717),
        ("ebp4", 128, 206_725),
        *((f"reduced{count}", 128, 154_533) for count in range(5)),
    ],
)
def test_parameter_counts_for_five_codes(name, width, expected):
    assert size(RECIPES[name].network(width, 5)) == expected


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        *zip((f"reduced{count}" for count in range(5)), (402, 754, 1394, 2162, 2674), strict=True),
        *(("span16", 1458), ("span32", 3218), ("span64", 6386)),
    ],
)
def test_receptive_fields(name, frames):
    network = RECIPES[name].network(2, 1)
    rows = rows_seen_by_first_output(network.context, 2, 500)
    assert rows == network.field
    assert paper.FIELD + (rows - 1) * paper.STRIDE == frames


@pytest.mark.parametrize(
    ("name", "lengths"), [("ebp4", (2, 9)), ("reduced0", (5, 23, 26, 27, 60)), ("reduced2", (5, 30))]
)
def test_padding_in_a_batch_changes_no_ones_output(name, lengths):
    network = RECIPES[name].network(3, 2).eval()
    sequences = [torch.randn(length, 3) for length in lengths]
    torch.testing.assert_close(network.batch(sequences), torch.stack([network(rows) for rows in sequences]))


def test_only_the_papers_dropout_raises_the_maximum_in_training():
    def inflation(recipe):
        torch.manual_seed(0)
        last, steps = recipe.network(3, 1).context[-1], torch.rand(8, 128, 200)
        return (last.train()(steps).amax(dim=2).mean() / last.eval()(steps).amax(dim=2).mean()).item()

    assert inflation(RECIPES["reduced0"]) == pytest.approx(1, abs=0.1)
    assert inflation(RECIPES["reduced0"].as_published()) > 1.9


@pytest.mark.parametrize(
    ("losses", "limit", "rounds", "kept"),
    [
        ([4, 3, 3.5, 2, 2.5, 2.5, 2.5, 1], 99, [10] * 7, 3),
        ([4, 3.99, 4, 4, 1], 99, [10] * 4, 1),
        ([4, 3, 2, 1], 25, [10, 10, 5], 2),
    ],
)
def test_training_goes_on_while_validation_improves_and_keeps_the_best(losses, limit, rounds, kept):
    network, seen = torch.nn.Linear(1, 1), []

    def run(epochs, number):
        seen.append(epochs)
        torch.nn.init.constant_(network.bias, number)
        return losses[number]

    _until_converged(network, run, limit, 10)
    assert seen == rounds and network.bias.item() == kept


def test_a_masked_rating_adds_nothing_to_the_loss():
    outputs, targets = torch.tensor([[0.0, 99.0]]), torch.tensor([[1.0, torch.nan]])
    assert masked_loss(outputs, targets, two_classes=True).item() == pytest.approx(np.log(2))
    assert masked_loss(outputs, targets, two_classes=False).item() == 1


@pytest.mark.parametrize(("frames", "seconds"), [(29, 0), (30, 1), (229, 2), (230, 3)])
def test_a_tail_under_three_tenths_of_a_second_is_dropped(frames, seconds):
    assert paper.seconds_of(np.ones((frames, 84))).shape == (seconds, 84, 100)


def test_a_window_reconstructs_five_others_nearby_in_its_own_recording():
    rows = np.arange(20, 40)
    drawn = draw_neighbours(rows, np.full(20, 20), np.full(20, 40), np.random.default_rng(0))
    assert all(len(set(five)) == 5 for five in drawn)
    assert set(np.abs(drawn - rows[:, None]).ravel()) == {1, 2, 3, 4, 5, 6}
    assert drawn.min() >= 20 and drawn.max() < 40


def test_the_manifold_keeps_what_changes_slowly_and_drops_what_does_not():
    rng = np.random.default_rng(0)
    sequences = [np.c_[np.full(100, rng.normal()), rng.normal(size=100)] for _ in range(20)]
    network = train_manifold(sequences, size="small", epochs=60)
    origin, slow, fast = network(np.array([[0, 0], [1, 0], [0, 1]], np.float32))[0]
    assert np.linalg.norm(slow - origin) > 1.5 * np.linalg.norm(fast - origin)


def test_through_channels_the_manifold_drops_the_channel_and_keeps_what_only_the_teacher_hears():
    """Each passage has a manner that its clean windows share, a channel, and a mood that they lack."""
    rng = np.random.default_rng(0)
    slow = rng.normal(size=(300, 1, 3)).repeat(10, axis=1)
    clean = slow * [1, 0, 0] + rng.normal(0, 0.1, slow.shape)
    states = slow[:, :1, 2:].repeat(14, axis=1) * rng.normal(size=64)
    network = train_through_channels(slow, clean, states, size="small", epochs=15)
    origin, *moved = network(np.eye(4, 3, -1, np.float32))[0]
    manner, channel, mood = np.linalg.norm(moved - origin, axis=1)
    assert mood > 5 * channel and manner > 1.5 * channel
