"""The glue between Snakemake's rules and the steps."""

from pathlib import Path

_PACKAGED = Path(__file__).parents[1] / "packaged"
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]
"""The folder of the Snakefile, rules, environments and profiles: in a wheel or in a checkout."""
SNAKEFILE = str(ROOT / "Snakefile")
