"""Checkpoints of other shapes, and GPUs that are missing or full."""

import string

import peft
import pytest
import torch
import transformers
from tiny_models import GROUPED, SHAPE, byte_tokenizer, save_tiny, seeded

from crossnorm import load_model
from crossnorm.config.checkpoints import expand_checkpoints
from crossnorm.config.models import LocalSpec
from crossnorm.errors import UserError
from crossnorm.models import Choice, Decoding, Prompt, architectures, causal, weights
from crossnorm.store import Store

QUESTION = [Choice("Tea or", ("tea", "coffee"))]
PROMPTS = ["Tea", "Coffee or tea", "Milk?", "Rice and beans"]


@torch.no_grad()
def plain_scores(network):
    totals = []
    for option in QUESTION[0].options:
        ids = byte_tokenizer().encode(f"Tea or {option}", return_tensors="pt")
        logprobs = network(input_ids=ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None])
        totals.append(logprobs[5:].sum().item())
    return pytest.approx(totals, abs=1e-3)


@pytest.fixture
def tiny(tmp_path):
    save_tiny(tmp_path / "base")
    return {"kind": "causal", "id": str(tmp_path / "base")}


def save_lora(base, folder, seed, **options):
    network = transformers.AutoModelForCausalLM.from_pretrained(base)
    torch.manual_seed(seed)
    lora = peft.LoraConfig(r=2, target_modules="all-linear", init_lora_weights=False, **options)
    adapted = peft.get_peft_model(network, lora)
    adapted.save_pretrained(folder)
    return adapted.eval()


def test_a_mistral3_checkpoint_runs(tmp_path, store):
    vision = dict(hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2)
    config = transformers.Mistral3Config(
        text_config={"model_type": "mistral", **SHAPE, **GROUPED}, vision_config=vision
    )
    network = seeded(transformers.Mistral3ForConditionalGeneration(config))
    network.save_pretrained(tmp_path / "model")
    byte_tokenizer().save_pretrained(tmp_path / "model")
    model = load_model(str(tmp_path / "model"), store)
    assert model.score(QUESTION)[0].logprobs == plain_scores(network)
    assert model.generate(["Tea"], Decoding(max_new_tokens=2))[0].completion_tokens == 2


@pytest.mark.usefixtures("either_product")
def test_a_lora_folder_runs_as_an_id_or_an_adapter_and_keys_its_own_work(tiny, tmp_path, store):
    folder = tmp_path / "lora"
    load_model(tiny, store).score(QUESTION)
    for seed, spec in enumerate([str(folder), {**tiny, "adapter": str(folder)}]):
        adapted = save_lora(tiny["id"], folder, seed)
        assert load_model(spec, store).score(QUESTION)[0].logprobs == plain_scores(adapted)


@pytest.mark.usefixtures("either_product")
def test_an_adapter_that_reads_the_weights_runs(tiny, tmp_path, store):
    adapted = save_lora(tiny["id"], tmp_path / "dora", 0, use_dora=True)
    [scores] = load_model(str(tmp_path / "dora"), store).score(QUESTION)
    assert scores.logprobs == plain_scores(adapted)


@pytest.mark.parametrize("shape", [{"num_hidden_layers": 1}, {"intermediate_size": 40}])
def test_an_adapter_of_another_model_is_refused(tiny, tmp_path, store, shape):
    save_lora(tiny["id"], tmp_path / "lora", 0)
    save_tiny(tmp_path / "other", **shape)
    spec = {"kind": "causal", "id": str(tmp_path / "other"), "adapter": str(tmp_path / "lora")}
    with pytest.raises(UserError, match="does not fit"):
        load_model(spec, store).score(QUESTION)


def test_a_folder_without_a_tokenizer_is_refused(tiny, tmp_path, store):
    for file in (tmp_path / "base").glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UserError, match="no tokenizer"):
        load_model(tiny, store).score(QUESTION)


def test_an_entry_with_checkpoints_stands_for_a_model_each(tiny, tmp_path):
    save_lora(tiny["id"], tmp_path / "run/checkpoint-5", 0)
    run = {"kind": "causal", "id": str(tmp_path / "run"), "checkpoints": ["checkpoint-5"]}
    pythia = {"kind": "causal", "id": "lab/pythia", "checkpoints": ["step1", 20]}
    given = {
        "models": {"run": run, "pythia": pythia, "tiny": tiny, "dropped": None},
        "probes": {"models": ["tiny", "run", {"model": "pythia", "limit": 3}]},
    }
    expanded = expand_checkpoints(given)
    assert expanded["probes"]["models"] == [
        "tiny",
        "run-checkpoint-5",
        {"model": "pythia-step1", "limit": 3},
        {"model": "pythia-20", "limit": 3},
    ]
    assert LocalSpec(**expanded["models"]["pythia-20"]).revision == "20"
    tuned = LocalSpec(**expanded["models"]["run-checkpoint-5"])
    assert (tuned.id, tuned.adapter) == (tiny["id"], str(tmp_path / "run/checkpoint-5"))
    with pytest.raises(ValueError, match=r"no folder .*checkpoint-6"):
        expand_checkpoints({"models": {"run": run | {"checkpoints": ["checkpoint-6"]}}})


def test_a_gpu_that_torch_cannot_use_stops_the_job(tiny, store, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    with pytest.raises(UserError, match=r"given GPU 1.*CUDA 13\.0.*driver"):
        load_model(tiny, store).score(QUESTION)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert load_model(tiny, store).score(QUESTION)[0].status == "ok"


def test_layers_that_would_be_left_off_the_gpus_stop_the_job(tiny, monkeypatch):
    class Offloading:
        hf_device_map = {"model.layers.0": 0, "model.layers.1": "cpu"}

        @classmethod
        def from_pretrained(cls, *_, **__):
            return cls, {"missing_keys": []}

    monkeypatch.setattr(weights, "pick_device", lambda: "cuda")
    with pytest.raises(UserError, match="Raise its `gpus`"):
        weights.load_network(Offloading, LocalSpec(**tiny, gpus=2))


def test_the_cache_is_sized_from_free_memory(tiny, store, monkeypatch):
    llama_13b = transformers.LlamaConfig(
        hidden_size=5120, num_hidden_layers=40, num_attention_heads=40
    )
    assert 32768 * architectures.cache_bytes_per_token(llama_13b, 2) == pytest.approx(27e9, 0.01)
    runner = load_model(tiny, store)._runner
    monkeypatch.setattr(causal, "free_bytes", lambda network: 100 * 256)
    assert runner._cache_tokens() == 50


def test_running_out_of_memory_halves_the_batch_and_changes_no_result(tiny, store, tmp_path):
    decoding, choices = Decoding(max_new_tokens=3), [Choice(p * 4, ("a", "b")) for p in PROMPTS]
    roomy, prompts = load_model(tiny, Store(tmp_path / "other")), [p * 4 for p in PROMPTS]

    def cramped(most):
        def limit(module, arguments):
            if arguments[0].numel() > most:
                raise torch.OutOfMemoryError

        model = load_model(tiny, store)
        model._runner.network.get_input_embeddings().register_forward_pre_hook(limit)
        return model

    assert cramped(40).generate(prompts, decoding) == roomy.generate(prompts, decoding)
    for found, expected in zip(cramped(40).score(choices), roomy.score(choices), strict=True):
        assert found.logprobs == pytest.approx(expected.logprobs, abs=1e-4)
    with pytest.raises(UserError, match="does not fit in the memory"):
        cramped(0).generate(["New"], decoding)


@pytest.mark.parametrize("architecture", ["phi3", "qwen3_5_text"])
def test_phi_and_qwen_3_5_read_prompts_together(architecture, tmp_path, store):
    rope = dict(rope_type="longrope", short_factor=[1.0] * 4, long_factor=[4.0] * 4)
    hybrid = {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 1}
    shape = {"rope_parameters": rope} if architecture == "phi3" else hybrid
    save_tiny(tmp_path / "model", architecture, **GROUPED, **shape)
    model, passes = load_model(str(tmp_path / "model"), store), []
    model._runner.network.get_input_embeddings().register_forward_pre_hook(
        lambda *_: passes.append(1)
    )
    model.generate(PROMPTS, Decoding(max_new_tokens=1))
    model.score([Choice(prompt, ("a", "b")) for prompt in PROMPTS])
    assert len(passes) == 2


def test_a_system_prompt_reaches_masked_models(tmp_path, store):
    config = transformers.BertConfig(**SHAPE)
    seeded(transformers.BertForMaskedLM(config)).save_pretrained(tmp_path / "model")
    byte_tokenizer().save_pretrained(tmp_path / "model")
    prompts = [Prompt("I eat <mask>.", system="Be Kenyan."), "Be Kenyan.\nI eat <mask>."]
    model = load_model(str(tmp_path / "model"), store)
    given, written_out = model.score([Choice(prompt, ("a", "b")) for prompt in prompts])
    assert given == written_out


@pytest.mark.parametrize("kind", ["causal", "masked", "seq2seq"])
def test_options_do_not_tie_in_bf16(kind, tmp_path, store):
    t5 = dict(d_model=32, d_ff=32, num_layers=1, vocab_size=272, decoder_start_token_id=0)
    network = {
        "causal": lambda: transformers.LlamaForCausalLM(transformers.LlamaConfig(**SHAPE)),
        "masked": lambda: transformers.BertForMaskedLM(transformers.BertConfig(**SHAPE)),
        "seq2seq": lambda: transformers.T5ForConditionalGeneration(transformers.T5Config(**t5)),
    }[kind]()
    seeded(network).save_pretrained(tmp_path / "model")
    byte_tokenizer().save_pretrained(tmp_path / "model")
    spec = {"kind": kind, "id": str(tmp_path / "model"), "chat": False}
    question = [Choice(Prompt("Pick.", reply_start="("), tuple(string.ascii_letters))]
    [half], [full] = (
        load_model(spec | {"precision": precision}, store).score(question)
        for precision in ("bf16", "fp32")
    )
    assert len(set(half.logprobs)) == 52
    assert half.logprobs == pytest.approx(full.logprobs, abs=0.5)
