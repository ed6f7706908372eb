"""Write the editor schema and the config reference. Run by `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crossnorm.config.study import Config

ROOT = Path(__file__).parents[1]
HEAD = """\
# Config reference

Generated from the settings by `make docs`. `snakemake` reads `workflow_config.yaml`.
`--configfile FILE` and `--config KEY=VALUE` lay more on top: mappings merge, lists are replaced,
and `null` drops a part or an entry. A file with `inherit: false` stands alone. Paths start from the
folder that you run in, and may hold `$VARIABLES`.
"""


def kind(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(map(kind, members))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return ", ".join(f"`{value}`" for value in values)
    if "items" in schema:
        return f"list of {kind(schema['items'])}"
    entries = [*schema.get("patternProperties", {}).values(), schema.get("additionalProperties")]
    if isinstance(entries[0], dict):
        return f"names to {kind(entries[0])}"
    return {"array": "list"}.get(schema.get("type", ""), schema.get("type", "any"))


def references(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema["$ref"].rpartition("/")[2]
    elif isinstance(schema, dict | list):
        for item in schema.values() if isinstance(schema, dict) else schema:
            yield from references(item)


def sections(name: str, schema: dict[str, Any], unseen: dict[str, Any]) -> Iterator[str]:
    """A section for these settings, then for those inside them."""
    yield f"\n## {name}\n\n{schema.get('description', '')}\n"
    yield "| Key | Type | Default | Meaning |\n|---|---|---|---|"
    for key, field in schema["properties"].items():
        default = field.get("default", {})
        shown = "" if isinstance(default, dict) else f"`{json.dumps(default, ensure_ascii=False)}`"
        meaning = " ".join(field.get("description", "").split()).replace("|", "\\|")
        required = key in schema.get("required", ())
        yield f"| `{key}` | {kind(field)} | {'required' if required else shown} | {meaning} |"
    for inner in references(schema["properties"]):
        if inner in unseen:
            yield from sections(inner, unseen.pop(inner), unseen)


def generated() -> dict[str, str]:
    schema = Config.model_json_schema()
    page = "\n".join(sections("Top level", schema, dict(schema["$defs"])))
    return {
        "config.schema.json": json.dumps(schema, indent=1) + "\n",
        "docs/config.md": f"{HEAD}{page}\n",
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, encoding="utf-8")
