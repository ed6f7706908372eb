"""Editable prompts: YAML files with a section for each question put to a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import yaml
from pydantic import ValidationError

from crossnorm.config.base import File, Settings
from crossnorm.errors import UserError
from crossnorm.models import Prompt


class _Section(Settings):
    instruction: str = ""
    ask: str
    examples: tuple[dict[str, str], ...] = ()
    reply_start: str = ""
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Template:
    """One section of a prompt file, with the cultures' names filled in."""

    section: _Section
    cultures: Mapping[str, str]

    def __call__(self, **fields: str) -> Prompt:
        """The prompt for one row. What varies comes last, so the rest is computed only once."""
        examples = self.section.examples
        asks = [self._fill(self.section.ask, row) for row in (*examples, fields)]
        asks[0] = f"{self._fill(self.section.instruction, {})}\n\n{asks[0]}".lstrip()
        replies = [self._fill(example["reply"], {}) for example in examples]
        turns = tuple(zip(asks[:-1], replies, strict=True))
        return Prompt(asks[-1], turns, self._fill(self.section.reply_start, fields))

    def _fill(self, text: str, fields: Mapping[str, str]) -> str:
        return text.format(**{**self.cultures, **fields})


def load_template(
    file: File,
    name: str,
    cultures: Mapping[str, str],
    *,
    required: Iterable[str],
    optional: Iterable[str] = (),
) -> Template:
    """Read and check a section. Its `ask` must use the required fields."""
    where = f"{file}, section `{name}`"
    try:
        sections = yaml.load(file.text(), yaml.BaseLoader)  # All text: `reply: no` is not False.
    except yaml.YAMLError as error:
        raise UserError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(sections, dict) or name not in sections:
        raise UserError(f"{file} needs a section `{name}:`. Start from the bundled prompt file.")
    fields = dict.fromkeys([*required, *optional], "")
    try:
        template = Template(_Section.model_validate(sections[name]), cultures)
        template(**fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{where}: {'.'.join(map(str, fault['loc']))} {fault['msg']}") from None
    except (KeyError, IndexError, AttributeError, ValueError) as error:
        raise UserError(
            f"{where}: cannot fill in {error}. The fields are {', '.join([*fields, *cultures])}. "
            "Each example needs `reply` and the fields that `ask` uses. Write a brace twice."
        ) from None
    for field in required:
        if f"{{{field}}}" not in template.section.ask:
            raise UserError(f"{where}: `ask` must contain {{{field}}}.")
    return template
