"""Compare a scorer with the per-row scores that the SocNormNLI authors released."""

import logging

import pandas as pd

from crossnorm.config.base import Source
from crossnorm.config.scoring import PAPER_SCORER, Scorer
from crossnorm.entailment.metrics.explanations import score_pairs
from crossnorm.entailment.metrics.measures import THRESHOLDS
from crossnorm.errors import UserError
from crossnorm.store import Store
from crossnorm.tables import read_table

log = logging.getLogger(__name__)

PARTS = ["bertscore", "bleurt", "expl_score"]
# Above the rounding between GPUs and frameworks, and below the 0.01 that a wrong token costs.
TOLERANCE = 0.005


def check_scorer(
    released: list[Source], scorer: Scorer, store: Store | None = None
) -> pd.DataFrame:
    """How far each part lies from the authors'. The paper's own scorer fails if it differs."""
    columns = ["ID", "expl_true", "expl_pred", *PARTS]
    rows = pd.concat([read_table(source, columns) for source in released], ignore_index=True)
    # An eighth of the pairs, and not the eighth on which the stand-in was calibrated. The authors
    # scored a blank explanation as the word "None".
    rows = rows[(rows["ID"].astype(int) % 8 == 4) & (rows["expl_pred"] != "")]
    theirs = rows[PARTS].astype(float).reset_index(drop=True)
    ours = score_pairs(list(zip(rows["expl_true"], rows["expl_pred"], strict=True)), scorer, store)

    found = []
    for part in PARTS if scorer == PAPER_SCORER else ["expl_score"]:
        gaps = (ours[part] - theirs[part]).abs()
        found.append(
            {"scorer": scorer.name, "part": part, "n": len(gaps)}
            | {"pearson": ours[part].corr(theirs[part])}
            | {"mean_difference": gaps.mean(), "largest_difference": gaps.max()}
            | {
                f"same_side_of_{k}": ((ours[part] >= k / 100) == (theirs[part] >= k / 100)).mean()
                for k in THRESHOLDS
            }
        )
    table = pd.DataFrame(found).round(4)
    shown = table.to_string(index=False)
    if scorer == PAPER_SCORER and not (table["mean_difference"] <= TOLERANCE).all():
        raise UserError(
            f"The installed scorers differ from the authors' by more than {TOLERANCE} on average, "
            f"so do not compare F1@50 or F1@60 with the paper's.\n{shown}"
        )
    log.warning("Agreement with the authors' scores:\n%s", shown)
    return table
