"""Write cpu.yaml and gpu.yaml from pins.txt. Run it after any change to the pins.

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


def environments() -> dict[str, str]:
    lines = (
        line.partition("#")[0].strip() for line in (FOLDER / "pins.txt").read_text().splitlines()
    )
    cpu = HEAD + "".join(f"      - {line}\n" for line in lines if line)
    # The two FAISS packages overwrite each other's files, so an environment holds only one.
    # The GPU build is released later, so it may be a version behind.
    return {"cpu.yaml": cpu, "gpu.yaml": cpu.replace("faiss-cpu==", "faiss-gpu<=")}


if __name__ == "__main__":
    for name, text in environments().items():
        (FOLDER / name).write_text(text)
