import pytest
import torch

from demeanor.core.schedule import Schedule
from demeanor.training.conditioning import conditioned
from demeanor.training.loop import fit
from demeanor.training.tone.examples import masked_cross_entropy
from demeanor.training.tone.networks import ToneNetwork
from demeanor.training.tone.rounding import even_out

STEADY = Schedule(epochs=6, rate=1.0, batch=1, decay=0)


def climb(loss=torch.neg, *, stop_at=None, **options):
    """On a slope Adam moves a weight by its rate at each step, so the weight counts the epochs that were kept."""
    network, epochs = torch.nn.Linear(1, 1, bias=False), []
    torch.nn.init.zeros_(network.weight)

    def batches(_):
        if len(epochs) == stop_at:
            raise KeyboardInterrupt
        epochs.append(None)
        return [None]

    options = {name: (lambda v=v: v(network)) if callable(v) else v for name, v in options.items()}
    fit(network, batches, lambda *_: loss(network.weight).sum(), STEADY, **options)
    return round(network.weight.item(), 4), len(epochs)


def test_the_best_epoch_is_kept():
    assert climb(validation_loss=lambda network: abs(network.weight.item() - 2)) == (2, 6)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def bowl(weight):
        return (weight - 2.5).square()

    with pytest.raises(KeyboardInterrupt):
        climb(bowl, stop_at=4, checkpoint=tmp_path / "run")
    assert climb(bowl, checkpoint=tmp_path / "run") == (climb(bowl)[0], 2)


def test_the_rate_decays_as_in_the_paper():
    assert Schedule(300, 1e-4, 1).rate_at(epoch=150, step=0) == pytest.approx(1e-4 * 0.5**0.9)


def test_a_class_that_a_corpus_lacks_is_neither_rewarded_nor_punished():
    logits = torch.zeros(1, 3, requires_grad=True)
    masked_cross_entropy(logits, torch.tensor([[1.0, 0.0, torch.nan]])).backward()
    assert logits.grad.tolist() == [[-0.5, 0.5, 0]]


def test_conditioning_leaves_the_networks_function_alone():
    network, mel = ToneNetwork().eval(), torch.randn(8, 96, 80) + 1
    before = network.states(mel)
    with conditioned(network, lambda: network.states(mel)):
        torch.testing.assert_close(network.states(mel), before, atol=1e-4, rtol=0)
    torch.testing.assert_close(network.states(mel), before, atol=1e-4, rtol=0)


def test_evening_out_for_int8_leaves_the_networks_function_alone():
    network, mel = ToneNetwork().eval(), torch.randn(8, 96, 80) + 1
    before, weight = network.states(mel), network.trunk.layers[0].fc1.weight.clone()
    even_out(network.trunk, lambda: network.states(mel))
    torch.testing.assert_close(network.states(mel), before, atol=1e-4, rtol=0)
    assert not torch.allclose(network.trunk.layers[0].fc1.weight, weight)
