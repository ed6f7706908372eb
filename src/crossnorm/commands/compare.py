"""Tell how two norms relate, and why, as JSON.

Run it in the project's folder, after the workflow has trained a system.
"""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("norm_a", metavar="NORM", help="a norm of the first culture")
    parser.add_argument("norm_b", metavar="NORM", help="a norm of the second culture")
    parser.add_argument(
        "--system", help="SYSTEM or STUDY/SYSTEM; by default, the classifier with an explainer"
    )


def run(args: argparse.Namespace) -> None:
    from crossnorm.entailment.compare import choose_system, compare, trained_systems
    from crossnorm.store import Store

    systems = trained_systems(Path("results"))
    name = choose_system(systems, args.system)
    result = compare(systems[name], args.norm_a, args.norm_b, Store())
    print(json.dumps({"system": name, **result}, indent=1, ensure_ascii=False))
