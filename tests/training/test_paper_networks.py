"""The networks, against the papers' specification."""

import numpy as np
import pytest
import torch

from demeanor.encoders import paper
from demeanor.models.recipes import RECIPES
from demeanor.training.behaviour import masked_loss
from demeanor.training.manifold import draw_neighbours, train_manifold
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


def test_padding_in_a_batch_changes_no_ones_output():
    network = RECIPES["ebp4"].network(3, 2)
    sequences = [torch.randn(length, 3) for length in (2, 9)]
    torch.testing.assert_close(network.batch(sequences), torch.stack([network(rows) for rows in sequences]))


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
