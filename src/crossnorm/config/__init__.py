"""The config: pydantic models, checked when the Snakefile loads."""
