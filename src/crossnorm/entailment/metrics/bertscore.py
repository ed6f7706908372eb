"""BERTScore F1 from `bert-score`, with the tokens that it gets on transformers 4."""

import logging
from collections.abc import Sequence

import torch
from bert_score.utils import bert_encode, greedy_cos_idf
from transformers import AutoConfig, AutoModel, AutoTokenizer

from crossnorm.config.models import LocalSpec
from crossnorm.entailment.metrics.networks import load_network, padded
from crossnorm.models.hub import model_folder
from crossnorm.models.weights import batches

log = logging.getLogger(__name__)

# bert-score asks for a leading space with each call, which transformers 5 ignores.
_LEADING_SPACE = ("roberta", "gpt2")
_CPU_BATCH_TOKENS = 1024


class BertScore:
    """Unweighted and not rescaled, as in the paper."""

    def __init__(self, spec: LocalSpec, layer: int) -> None:
        folder = model_folder(spec)
        config = AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = layer
        network = load_network(AutoModel, spec, config=config)
        self.network = network.get_encoder() if config.is_encoder_decoder else network
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.space = " " if config.model_type in _LEADING_SPACE else ""
        self.limit = min(self.tokenizer.model_max_length, config.max_position_embeddings)
        on_cpu = self.network.device.type == "cpu"
        self.batch_tokens = (
            min(spec.batch_tokens, _CPU_BATCH_TOKENS) if on_cpu else spec.batch_tokens
        )

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The score of each reference and candidate. Each distinct text is embedded once."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        embedded = dict(zip(texts, self._embed(texts), strict=True))
        # One pair at a time, as the authors did: padding would put a floor under similarities.
        # The matching works in place, so it gets copies.
        sides = ([part.clone() for text in pair for part in embedded[text]] for pair in pairs)
        return [float(greedy_cos_idf(*parts)[2]) for parts in sides]

    def _embed(self, texts: list[str]) -> list[tuple[torch.Tensor, ...]]:
        """Each text's token vectors, mask and weights, as a batch of one."""
        spaced = [self.space + text.strip() for text in texts]
        rows = self.tokenizer(spaced, truncation=True, max_length=self.limit)["input_ids"]
        if cut := sum(len(row) == self.limit for row in rows):
            log.warning("BERTScore reads only the first %d tokens of %d texts.", self.limit, cut)
        markers = (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id)
        device, embedded = self.network.device, {}
        for batch in batches([len(row) for row in rows], self.batch_tokens):
            ids = padded([rows[i] for i in batch], self.tokenizer.pad_token_id or 0, device)
            mask = padded([[1] * len(rows[i]) for i in batch], 0, device)
            vectors = bert_encode(self.network, ids, mask).float().cpu()
            for i, states in zip(batch, vectors, strict=True):
                weights = torch.tensor([[float(token not in markers) for token in rows[i]]])
                embedded[i] = (states[None, : len(rows[i])], torch.ones_like(weights), weights)
        return [embedded[i] for i in range(len(rows))]
