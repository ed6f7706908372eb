"""The three relations between two norms."""

import re

ENTAILMENT = "Entailment"
CONTRADICTION = "Contradiction"
NO_RELATION = "No Relation"
LABELS = (ENTAILMENT, CONTRADICTION, NO_RELATION)

_SPELLINGS = {
    "entailment": ENTAILMENT,
    "contradiction": CONTRADICTION,
    "norelation": NO_RELATION,
    "neutral": NO_RELATION,
}


def canonical_label(text: str) -> str | None:
    """The label that `text` spells, whatever its case, spacing and punctuation."""
    return _SPELLINGS.get(re.sub(r"[\W_]", "", text.casefold()))
