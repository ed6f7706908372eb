"""Start a study in a new folder, with the starter study's config to edit."""

import argparse
import json
import shutil
from pathlib import Path

from crossnorm.errors import UserError
from crossnorm.workflow import ROOT

SNAKEFILE = """\
# The rules come from the installed crossnorm. Settings go in workflow_config.yaml.
from crossnorm.workflow import SNAKEFILE


include: SNAKEFILE


rule all:
    input:
        rules.report.input,
    default_target: True
"""
COPIED = ("workflow_config.yaml", "profiles/default/config.yaml", "profiles/slurm/config.yaml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    from crossnorm.config.study import Config

    written = {
        "Snakefile": SNAKEFILE,
        "config.schema.json": json.dumps(Config.model_json_schema(), indent=1) + "\n",
    }
    if taken := [name for name in (*written, *COPIED) if (args.folder / name).exists()]:
        raise UserError(f"{args.folder} already holds {taken[0]}. Choose a new folder.")
    for name in COPIED:
        (args.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, args.folder / name)
    for name, text in written.items():
        (args.folder / name).write_text(text, encoding="utf-8")
    print(f"Next: cd {args.folder} && snakemake --cores all")
