"""Score a file of predictions, and print the figures as JSON, in percent.

The file needs y_true and y_pred. F1@50 and F1@60 come from its expl_score column (or bleurt and
bertscore), or from running --scorer on expl_true and expl_pred.
"""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table: ID, y_true, y_pred, expl_true, expl_pred")
    parser.add_argument("--scorer", choices=["paper", "stand-in"], help="score the explanations")
    parser.add_argument(
        "--protocol",
        choices=["sound", "paper"],
        default="sound",
        help="paper: end each explanation at its first full stop, even that of an abbreviation",
    )
    parser.add_argument("--store", type=Path, help="a folder that keeps scores between runs")


def run(args: argparse.Namespace) -> None:
    from crossnorm.config.scoring import Scoring
    from crossnorm.entailment.metrics.score_file import score_file
    from crossnorm.store import Store

    settings = Scoring(scorer=args.scorer, protocol=args.protocol)
    figures = score_file(args.file, settings, Store(args.store) if args.store else None)
    print(json.dumps(figures, indent=1))
