"""What a GGUF file says of its model, and a tokenizer for it that `ChatFormat` can use."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gguf
from transformers.utils.chat_template_utils import render_jinja_template

from crossnorm.errors import UserError
from crossnorm.models.chat import Ids


class AddedToken(NamedTuple):
    content: str
    special: bool


class GgufFile:
    def __init__(self, path: Path) -> None:
        try:
            reader = gguf.GGUFReader(path)
            self._fields = reader.fields
            tokens = self._fields["tokenizer.ggml.tokens"]
            self._tokens = [bytes(tokens.parts[at]).decode(errors="replace") for at in tokens.data]
            self.context = int(self.get(f"{self.get('general.architecture')}.context_length"))
        except (OSError, ValueError, KeyError, IndexError, TypeError) as error:
            raise UserError(
                f"Cannot read {path} as a language model in GGUF format ({error}). Download it "
                "again. Of a file in several parts, name the first."
            ) from None
        self.size = len(self._tokens)
        self.whole_token = self._tokens.index("a")
        types = {tensor.tensor_type for tensor in reader.tensors}
        self.is_fp32 = types == {gguf.GGMLQuantizationType.F32}

    def get(self, name: str) -> Any:
        return self._fields[name].contents() if name in self._fields else None

    def token(self, number: int | None) -> str:
        return "" if number is None else self._tokens[number]

    def added_tokens(self) -> dict[int, AddedToken]:
        return {
            number: AddedToken(self._tokens[number], kind == gguf.TokenType.CONTROL)
            for number, kind in enumerate(self.get("tokenizer.ggml.token_type") or ())
            if kind in (gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED)
        }


class GgufTokenizer:
    """The part of a transformers tokenizer that `ChatFormat` uses. The server splits the text."""

    def __init__(self, file: GgufFile, tokenize: Callable[[dict[str, Any]], Any]) -> None:
        self._tokenize = tokenize
        self.chat_template = file.get("tokenizer.chat_template")
        self.added_tokens_decoder = file.added_tokens()
        self.bos_token_id = file.get("tokenizer.ggml.bos_token_id")
        self.bos_token = file.token(self.bos_token_id)
        self.eos_token = file.token(file.get("tokenizer.ggml.eos_token_id"))

    def __call__(self, texts: list[str], **options: bool) -> dict[str, list[Ids]]:
        return {"input_ids": [self.encode(text, **options) for text in texts]}

    def encode(
        self, text: str, add_special_tokens: bool = True, split_special_tokens: bool = False
    ) -> Ids:
        markers = {"add_special": add_special_tokens, "parse_special": not split_special_tokens}
        return list(self._tokenize({"content": text, **markers})["tokens"])

    def get_chat_template(self, given: str | None) -> str:
        return str(given or self.chat_template)

    def apply_chat_template(
        self, turns: list[dict[str, str]], chat_template: str, tokenize: bool, **options: Any
    ) -> str:
        [text], _ = render_jinja_template(
            [turns],
            chat_template=chat_template,
            bos_token=self.bos_token,
            eos_token=self.eos_token,
            **options,
        )
        return str(text)
