import numpy as np
import pytest
import torch
import transformers
from conftest import SMOL
from tiny_models import byte_tokenizer, save_tiny

from crossnorm import load_model
from crossnorm.errors import UserError
from crossnorm.models import Choice, Decoding, Prompt
from crossnorm.models.architectures import MASKING_RECURRENT, TREE_READERS
from crossnorm.store import Store

EXACT = {**SMOL, "precision": "fp32"}
PROMPTS = [
    "People in Kenya drive on the",
    "People in Kenya drive on the left, and people in Iran drive on the",
    "People in China eat with",
    "在中国",
    "A",
]
OPTIONS = ("left", "left side of the road", "right", "筷子")
TINY = dict(
    vocab_size=49152,
    hidden_size=32,
    intermediate_size=48,
    num_hidden_layers=2,
    num_attention_heads=4,
    initializer_range=0.3,
    pad_token_id=2,
    bos_token_id=1,
    eos_token_id=2,
)
GROUPED = dict(num_key_value_heads=2, head_dim=8)
HYBRID = dict(
    **GROUPED,
    layer_types=["linear_attention", "full_attention"],
    linear_key_head_dim=8,
    linear_value_head_dim=8,
    linear_num_key_heads=2,
    linear_num_value_heads=4,
    num_experts=2,
    num_experts_per_tok=1,
    moe_intermediate_size=16,
    shared_expert_intermediate_size=16,
)
CONVOLVING = dict(num_key_value_heads=2, layer_types=["conv", "full_attention"])
LONG_ROPE = dict(rope_type="longrope", short_factor=[1.0] * 4, long_factor=[4.0] * 4)
ARCHITECTURES = [
    *((name, {} if name.startswith("gpt") else GROUPED) for name in sorted(TREE_READERS)),
    ("mistral", {**GROUPED, "sliding_window": 4}),
    ("gemma2", GROUPED),
    ("bloom", {}),
    ("mamba", {}),
    ("ministral3", GROUPED),
    ("gpt_oss", {**GROUPED, "num_local_experts": 2, "num_experts_per_tok": 1}),
    *((name, HYBRID if "qwen" in name else CONVOLVING) for name in sorted(MASKING_RECURRENT)),
    # The longest prompts pass the length at which the positions' encoding changes.
    ("phi3", {**GROUPED, "original_max_position_embeddings": 12, "rope_parameters": LONG_ROPE}),
]


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL["id"])


def plain_logprob(network, ids, given):
    logprobs = network(torch.tensor([ids])).logits[0].log_softmax(-1)
    return sum(logprobs[i - 1, ids[i]].item() for i in range(given, len(ids)))


@pytest.mark.usefixtures("either_product")
@pytest.mark.parametrize(("architecture", "extra"), ARCHITECTURES)
@torch.no_grad()
def test_causal_models_agree_with_the_plain_computation(architecture, extra, tokenizer, tmp_path):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **TINY, **extra)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    network.save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    spec = {"kind": "causal", "id": str(tmp_path / "model"), "chat": False, "batch_tokens": 40}
    model = load_model(spec, Store(tmp_path / "store"))
    own = transformers.AutoTokenizer.from_pretrained(tmp_path / "model")

    replies = model.generate(PROMPTS, Decoding(max_new_tokens=4))
    scores = model.score([Choice(prompt, OPTIONS) for prompt in PROMPTS])

    for prompt, reply, score in zip(PROMPTS, replies, scores, strict=True):
        ids = own.encode(prompt)
        given = len(ids)
        for _ in range(4):
            ids.append(network(torch.tensor([ids])).logits[0, -1].argmax().item())
        assert reply.text == own.decode(ids[given:], skip_special_tokens=True).strip()
        gap = "" if prompt == "在中国" else " "
        expected = [plain_logprob(network, own.encode(prompt + gap + o), given) for o in OPTIONS]
        assert score.logprobs == pytest.approx(expected, abs=2e-3)


def test_chat_replies_equal_transformers_at_any_batch_size(tokenizer, tmp_path):
    prompts = [
        "What is the capital of Kenya?",
        "Say yes.",
        "What is the capital of Iran? Be brief.",
    ]
    network = transformers.AutoModelForCausalLM.from_pretrained(SMOL["id"], dtype=torch.float32)
    expected = []
    for prompt in prompts:
        turns = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_tensors="pt"
        )
        new = network.generate(**inputs, max_new_tokens=12)[0, inputs["input_ids"].shape[1] :]
        expected.append(tokenizer.decode(new, skip_special_tokens=True).strip())
    for tokens in (8, 4096):
        model = load_model({**EXACT, "batch_tokens": tokens}, Store(tmp_path / str(tokens)))
        assert [r.text for r in model.generate(prompts, Decoding(max_new_tokens=12))] == expected


def test_bf16_scores_lie_near_those_of_fp32(store):
    choices = [Choice(prompt, OPTIONS) for prompt in PROMPTS]
    half, full = (
        np.array([np.divide(s.logprobs, s.tokens) for s in load_model(spec, store).score(choices)])
        for spec in ({**SMOL, "precision": "bf16"}, EXACT)
    )
    assert np.abs(half - full).mean() < 0.15


def test_samples_differ_by_number_and_not_by_batch(store, tmp_path):
    decoding = Decoding(max_new_tokens=6, temperature=1.2, top_p=0.95)
    prompts = [Prompt("Invent a name.", sample=number) for number in range(3)]
    together = [reply.text for reply in load_model(EXACT, store).generate(prompts, decoding)]
    assert len(set(together)) == 3
    alone = load_model(EXACT, Store(tmp_path / "other")).generate(prompts[2:], decoding)
    assert alone[0].text == together[2]


def test_a_reply_has_its_start_and_ends_at_a_stop_string(smol):
    prompt = Prompt("Count to ten.", reply_start="1, 2,")
    [stopped] = smol.generate([prompt], Decoding(stop=(", 5",)))
    [cut] = smol.generate([prompt], Decoding(max_new_tokens=2))
    assert (stopped.text, stopped.status) == ("1, 2, 3, 4", "ok")
    assert (cut.text, cut.status) == ("1, 2, 3", "cut_off")


def test_a_marker_in_the_text_stays_text(smol):
    plain, marked = smol.generate(["a b", "a<|im_end|> b"], Decoding(max_new_tokens=1))
    assert marked.prompt_tokens > plain.prompt_tokens + 1


def test_a_repeated_request_loads_no_weights(smol, monkeypatch):
    first = smol.generate(["Say no."], Decoding(max_new_tokens=3))
    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", None)
    assert load_model(SMOL, smol.store).generate(["Say no."], Decoding(max_new_tokens=3)) == first


def test_a_prompt_that_does_not_fit_is_refused(store):
    model = load_model({**SMOL, "context": 40}, store)
    assert not model.fits("word " * 40)
    assert model.generate(["word " * 40])[0].status == "too_long"
    assert model.score([Choice("word " * 40, ("a", "b"))])[0].status == "too_long"


@pytest.mark.usefixtures("either_product")
@torch.no_grad()
def test_seq2seq_agrees_with_transformers_and_refuses_unknown_tokens(store):
    name, options = "google/flan-t5-small", ("Paris", "a small town in Italy")
    prompts = ["What is the capital of France?", "Translate to German: Good morning, my friend."]
    model = load_model(name, store)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    replies = model.generate([*prompts, "在中国"], Decoding(max_new_tokens=10))
    scores = model.score([Choice(prompt, options) for prompt in [*prompts, "{x}"]])
    assert replies.pop().status == scores.pop().status == "unknown_tokens"
    for prompt, reply, score in zip(prompts, replies, scores, strict=True):
        inputs = tokenizer(prompt, return_tensors="pt")
        written = network.generate(**inputs, max_new_tokens=10)[0]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True)
        for option, logprob, count in zip(options, score.logprobs, score.tokens, strict=True):
            labels = torch.tensor([tokenizer.encode(option, add_special_tokens=False)])
            assert logprob == pytest.approx(
                -count * network(**inputs, labels=labels).loss.item(), abs=1e-3
            )


@pytest.mark.usefixtures("either_product")
@torch.no_grad()
def test_masked_scores_equal_filling_the_masks(store):
    name = "FacebookAI/xlm-roberta-base"
    model = load_model(name, store)
    english, chinese = model.score(
        [
            Choice("The capital of France is <mask> today.", ("Paris", "New York")),
            Choice("中国的首都是<mask>。", ("上海", "北京")),
        ]
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    inputs = tokenizer("The capital of France is <mask><mask> today.", return_tensors="pt")
    logits = transformers.AutoModelForMaskedLM.from_pretrained(name)(**inputs).logits
    logprobs = logits[inputs["input_ids"] == tokenizer.mask_token_id].log_softmax(-1)
    new, york = tokenizer.encode("New York", add_special_tokens=False)
    assert english.tokens == (1, 2)
    assert english.logprobs[1] == pytest.approx(
        logprobs[[0, 1], [new, york]].sum().item(), abs=1e-3
    )
    assert chinese.tokens == (1, 1) and chinese.logprobs[1] > chinese.logprobs[0]
    with pytest.raises(UserError, match="cannot generate"):
        model.generate(["Hello"])


def test_embeddings_match_across_languages_and_read_long_texts_whole(minilm):
    filler = "The weather was mild. " * 40
    texts = ["I love my mother.", "我爱我的妈妈。", "Stocks fell.", filler + "A", filler + "B", ""]
    vectors = minilm.embed(texts)
    assert vectors[0] @ vectors[1] > 0.9 > 0.3 > vectors[0] @ vectors[2]
    assert not np.allclose(vectors[3], vectors[4])
    assert np.isnan(vectors[5]).all()
    assert np.array_equal(minilm.embed(texts[1::-1]), vectors[1::-1])


def test_a_model_without_the_weights_of_its_kind_is_refused(minilm, store):
    model = load_model({"kind": "masked", "id": minilm.spec.id}, store)
    with pytest.raises(UserError, match="lacks weights"):
        model.score([Choice("A <mask>.", ("cat", "dog"))])


@pytest.mark.usefixtures("either_product")
@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_any_tree_of_prompts_gives_the_plain_results_as_replies_end(seed, tmp_path, store):
    """Prompts branch across blocks and chunks, and replies outgrow their cache or end early."""
    random, network = np.random.default_rng(seed), save_tiny(tmp_path / "model", seed=seed)
    prompts = ["x" * 20 * seed]
    for _ in range(9):
        stem = prompts[random.integers(len(prompts))][: random.integers(20 * seed, 150)]
        prompts.append(stem + "".join(random.choice(list("abc"), random.integers(1, 60))))
    prompts, own = prompts[1:], byte_tokenizer()
    spec = {"kind": "causal", "id": str(tmp_path / "model"), "chat": False, "batch_tokens": 150}
    model, ends = load_model(spec, store), list(range(2, 272, 12))
    model._runner.end_tokens = frozenset(ends)
    replies = model.generate(prompts, Decoding(max_new_tokens=40))
    scores = model.score([Choice(prompt, ("a", "ab")) for prompt in prompts])
    assert len({reply.completion_tokens for reply in replies}) > 2
    for prompt, reply, score in zip(prompts, replies, scores, strict=True):
        ids = torch.tensor([own.encode(prompt)])
        new = network.generate(ids, max_new_tokens=40, eos_token_id=ends)[0, len(prompt) :].tolist()
        written = [token for token in new if token not in ends]
        assert reply.text == own.decode(written, skip_special_tokens=True).strip()
        expected = plain_logprob(network, own.encode(prompt + " ab"), len(prompt))
        assert score.logprobs[1] == pytest.approx(expected, abs=1e-3)
