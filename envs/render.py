"""Write jobs.yaml from pins.txt. Run it after any change to the pins.

Snakemake copies an environment's file away before it builds it, so the file cannot refer to
pins.txt. Spelling the pins out also makes Snakemake rebuild the environment when they change.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
HEAD = """\
# Written by render.py from pins.txt: do not edit.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
"""


def environment() -> str:
    lines = (
        line.partition("#")[0].strip() for line in (FOLDER / "pins.txt").read_text().splitlines()
    )
    return HEAD + "".join(f"      - {line}\n" for line in lines if line)


if __name__ == "__main__":
    (FOLDER / "jobs.yaml").write_text(environment())
