"""The CPU's training passes against transformers' plain computation."""

import copy
from functools import partial

import peft
import pytest
import torch
import transformers

from crossnorm.entailment.cpu_kernels import CpuKernels
from crossnorm.entailment.cpu_passes import CpuPasses
from crossnorm.entailment.trainer import split_by_tokens, token_loss

WORDS = 2500  # wider than one block of the output layer
T5 = {"d_model": 16, "d_ff": 32, "d_kv": 8, "num_heads": 2, "num_layers": 2}
BART = {"d_model": 16} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 32))
}


def tiny(kind, dropout=0.0):
    transformers.set_seed(0)
    t5 = T5 | {"dropout_rate": dropout, "decoder_start_token_id": 0}
    sizes = {
        "t5": t5,
        "mt5": t5 | {"feed_forward_proj": "gated-gelu"},
        "bart": BART | {"dropout": dropout},
        "lora": t5,
    }[kind]
    config = transformers.AutoConfig.for_model(
        "t5" if kind == "lora" else kind, vocab_size=WORDS, **sizes
    )
    network = transformers.AutoModelForSeq2SeqLM.from_config(config, attn_implementation="eager")
    if kind == "lora":
        lora = peft.LoraConfig("SEQ_2_SEQ_LM", target_modules="all-linear", init_lora_weights=False)
        return peft.get_peft_model(network, lora)
    return network


def step(network, seed):
    """A padded batch of 12 rows, its parts, and its loss function."""
    draw = partial(torch.randint, generator=torch.Generator().manual_seed(seed))
    sources, targets = (torch.arange(width) < draw(2, width, (12, 1)) for width in (20, 10))
    labels = draw(3, WORDS, targets.shape).masked_fill(~targets, -100)
    batch = {
        "input_ids": draw(3, WORDS, sources.shape) * sources,
        "attention_mask": sources.long(),
        "decoder_input_ids": network.prepare_decoder_input_ids_from_labels(labels),
        "labels": labels,
    }
    parts = list(split_by_tokens(batch, 50))
    assert len(parts) >= 4
    return batch, parts, partial(token_loss, step_tokens=targets.sum())


def gradients(network):
    return {name: w.grad.clone() for name, w in network.named_parameters() if w.requires_grad}


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.usefixtures("either_product")
@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("kind", ["t5", "mt5", "bart", "lora"])
def test_loss_and_gradients_equal_the_plain_ones_step_after_step(kind, cores, threads):
    threads(cores)
    ours = tiny(kind)
    plain, passes = copy.deepcopy(ours), CpuPasses(ours)
    for seed in range(2):
        batch, parts, loss = step(ours, seed)
        expected = plain(**batch).loss
        expected.backward()
        torch.testing.assert_close(passes.run(parts, loss), expected)
        torch.testing.assert_close(gradients(ours), gradients(plain), rtol=1e-3, atol=1e-5)
        for network in (ours, plain):
            torch.optim.SGD(network.parameters(), lr=0.1).step()
            network.zero_grad()
    assert torch.get_num_threads() == cores


def test_dropout_follows_the_seed_and_not_the_cores(threads):
    def learnt(seed, cores):
        threads(cores)
        network = tiny("t5", dropout=0.1)
        torch.manual_seed(seed)
        CpuPasses(network).run(*step(network, 0)[1:])
        return gradients(network)

    first = learnt(1, 2)
    torch.testing.assert_close(learnt(1, 2), first, rtol=0, atol=0)
    torch.testing.assert_close(learnt(1, 1), first, rtol=1e-3, atol=1e-5)
    assert not torch.allclose(learnt(2, 2)["shared.weight"], first["shared.weight"], atol=1e-3)


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.5, 1.0])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(rate):
    ones, dropout = torch.ones(999, 1001), torch.nn.Dropout(rate)
    with CpuKernels(0):
        first, second, resting = dropout(ones), dropout(ones), dropout.eval()(ones)
    assert (first == 0).float().mean() == pytest.approx(rate, abs=0.002)
    assert (first + second == 0).float().mean() == pytest.approx(rate**2, abs=0.002)
    assert first.mean() == pytest.approx(float(rate < 1), abs=0.004)
    assert torch.equal(resting, ones)
