"""Sentence embeddings, pooled as the model's sentence-transformers files say, else by the mean."""

import json
from typing import Any

import numpy as np
import torch

from crossnorm.errors import UserError
from crossnorm.models.requests import Prompt
from crossnorm.models.weights import Weights, batches

_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "lasttoken": "lasttoken"}


class Runner(Weights):
    def _own_context(self) -> int:
        trained = self._json("sentence_bert_config.json").get("max_seq_length")
        return int(trained or super()._own_context())

    def fits(self, prompt: Prompt, max_new_tokens: int) -> bool:
        return len(self.text_ids(self.spec.prefix + prompt.text, markers=True)) <= self.context

    @torch.inference_mode()
    def embed(self, texts: list[str]) -> np.ndarray:
        """A text past the context is read in windows, whose vectors are averaged by length."""
        pooling = self._pooling()
        encoded = self.tokenizer(
            [self.spec.prefix + text for text in texts],
            truncation=True,
            max_length=self.context,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        windows, owners = encoded["input_ids"], np.array(encoded["overflow_to_sample_mapping"])
        lengths = np.array([len(window) for window in windows])
        vectors = np.zeros((len(texts), self.config.hidden_size), np.float32)
        for batch in batches(lengths.tolist(), self.spec.batch_tokens):
            inputs = self.padded([windows[index] for index in batch])
            states = self.network(**inputs).last_hidden_state.float()
            pooled = _pool(states, inputs["attention_mask"], pooling).cpu().numpy()
            np.add.at(vectors, owners[batch], pooled * lengths[batch, None])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        read = np.bincount(owners, lengths - self.tokenizer.num_special_tokens_to_add())
        unknown = np.bincount(owners, [window.count(self.unknown) for window in windows])
        vectors[2 * unknown >= read] = np.nan
        return vectors

    def _pooling(self) -> str:
        settings = self._json("1_Pooling/config.json")
        modes = [
            key.removeprefix("pooling_mode_")
            for key, chosen in settings.items()
            if key.startswith("pooling_mode_") and chosen
        ] or [settings.get("pooling_mode", "mean")]
        pooling = _POOLINGS.get(modes[0], modes[0])
        dense = any("Dense" in module["type"] for module in self._json("modules.json"))
        if dense or len(modes) > 1 or pooling not in _POOLINGS.values():
            raise UserError(
                f"{self.spec.id} has layers after its encoder that crossnorm does not run. Choose "
                "a model with plain mean, CLS or last-token pooling, or serve it as a hosted model."
            )
        return str(pooling)

    def _json(self, name: str) -> Any:
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}


def _pool(states: torch.Tensor, present: torch.Tensor, pooling: str) -> torch.Tensor:
    lengths = present.sum(1)
    if pooling == "cls":
        return states[:, 0]
    if pooling == "lasttoken":
        return states[torch.arange(len(states)), lengths - 1]
    return (states * present[..., None]).sum(1) / lengths[:, None]
