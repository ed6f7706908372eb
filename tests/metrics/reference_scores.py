"""Run in the reference environment: save tiny random checkpoints, and score pairs with them."""

import json
import sys
from pathlib import Path

import bert_score
import sentencepiece
import tokenizers
import torch
import transformers
from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification, BleurtTokenizer

# Weights this large make every token, position and segment matter to the score.
TINY = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
TINY |= {"intermediate_size": 48, "vocab_size": 400, "initializer_range": 0.3}
MARKERS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]


def save_bleurt(folder, texts, embedding_size):
    folder.mkdir()
    if embedding_size:
        with (folder / "spm.model").open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(texts),
                model_writer=file,
                vocab_size=300,
                hard_vocab_limit=False,
                control_symbols=["[CLS]", "[SEP]", "[MASK]"],
                **{"pad_id": 0, "pad_piece": "[PAD]", "unk_id": 1, "unk_piece": "[UNK]"},
                **{"bos_id": -1, "eos_id": -1, "minloglevel": 2},
            )
    else:
        words = tokenizers.BertWordPieceTokenizer()
        words.train_from_iterator(texts, vocab_size=300, show_progress=False)
        words.save_model(str(folder))
    config = BleurtConfig(embedding_size=embedding_size, **TINY)
    # The published checkpoints are pickles.
    BleurtForSequenceClassification(config).save_pretrained(folder, safe_serialization=False)


def bleurt(folder, references, candidates):
    tokenizer = BleurtTokenizer.from_pretrained(folder)
    inputs = tokenizer(
        references, candidates, padding=True, truncation=True, max_length=512, return_tensors="pt"
    )
    model = BleurtForSequenceClassification.from_pretrained(folder).eval()
    return model(**inputs).logits.flatten().tolist()


def save_encoder(folder, texts, family):
    folder.mkdir()
    markers = MARKERS if family == "deberta" else ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator(texts, vocab_size=400, special_tokens=markers, show_progress=False)
    pieces.save_model(str(folder))
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 512}')
    options = {"max_position_embeddings": 514}
    if family == "deberta":  # as in microsoft/deberta-large-mnli
        options = {"relative_attention": True, "pos_att_type": "c2p|p2c", "type_vocab_size": 0}
        options |= {"position_biased_input": False}
    config = transformers.AutoConfig.for_model(family, **TINY, **options)
    weights = transformers.AutoModelForSequenceClassification.from_config(config).state_dict()
    config.save_pretrained(folder)
    # That checkpoint also holds an entry that is no tensor.
    extra = {"config": {"hidden_size": 32}} if family == "deberta" else {}
    torch.save(weights | extra, folder / "pytorch_model.bin")


def bertscore(folder, layer, references, candidates):
    options = {"model_type": str(folder), "num_layers": layer, "batch_size": 1}
    return bert_score.score(candidates, references, **options)[2].tolist()


@torch.no_grad()
def main(request):
    torch.manual_seed(0)
    texts, sides = request["texts"], [list(side) for side in zip(*request["pairs"], strict=True)]
    scores = {"transformers": transformers.__version__}
    for name, size in {"rembert": 16, "bert": None}.items():
        save_bleurt(Path(name), texts, size)
        scores[name] = bleurt(name, *sides)
    for family in ("roberta", "deberta"):
        save_encoder(Path(family), texts, family)
        scores[family] = bertscore(f"./{family}", 2, *sides)
    scores["stand-in"] = bertscore(*request["stand-in"], *sides)
    Path("scores.json").write_text(json.dumps(scores))


if __name__ == "__main__":
    main(json.load(sys.stdin))
