"""The entailment section: how well systems label pairs of norms, and explain the labels."""

from functools import partial

import pandas as pd

from crossnorm.report import entailment_figures as figures
from crossnorm.report import wording
from crossnorm.report.blocks import Block, Browser, Finding, Heading, Section, Study, Table
from crossnorm.report.norms import unreviewed_caution
from crossnorm.report.wording import count, p_value

# The score tables hold percent to two decimals. Rounding again would turn 28.846 into 28.9.
number = partial(wording.number, digits=2)
interval = partial(wording.interval, digits=2)
with_intervals = partial(wording.with_intervals, scale=1, digits=2)

_LABEL_METRICS = {
    "accuracy": "Accuracy",
    "f1_at_0": "Macro-F1",
    "f1_entailment": "F1 Entail.",
    "f1_contradiction": "F1 Contra.",
    "f1_no_relation": "F1 No Rel.",
}
_EXPLANATION_METRICS = {"f1_at_50": "F1@50", "f1_at_60": "F1@60", "explanation_score": "Mean score"}


def entailment_section(study: Study) -> Section:
    section = Section("entailment", "Entailment")
    scores = study.table("entailment/scores")
    if scores.empty:
        return section
    ranked = scores[~scores["sees_true_explanation"]].dropna(subset="f1_at_0")
    published, blocks = study.table("entailment/published"), section.blocks
    for dataset, systems in ranked.groupby("dataset", sort=False):
        section.findings.append(_finding(study, str(dataset), systems))
    if len(ranked):
        blocks.append(figures.macro_f1(ranked, published))
    blocks.append(_label_table(scores))
    if len(published):
        blocks.append(_published_table(published))
    if len(comparisons := study.table("entailment/comparisons")):
        blocks.append(_comparison_table(comparisons, _stand_in(scores)))
    if len(confusion := study.table("entailment/confusion")):
        blocks.append(figures.confusion(confusion))
    if curves := _by_system(study, "training"):
        blocks.append(figures.training(curves))
    if explanations := _explanation_blocks(study, ranked):
        blocks += [Heading("Explanations"), *explanations]
    section.findings += _rationale_findings(study, scores)
    if predictions := _by_system(study, "predictions"):
        blocks += _prediction_blocks(predictions)
    return section


def _by_system(study: Study, kind: str) -> dict[str, pd.DataFrame]:
    folder = f"entailment/{kind}/"
    named = ((name, table) for name, table in study.tables.items() if name.startswith(folder))
    return {name.removeprefix(folder): table for name, table in named if len(table)}


def _stand_in(scores: pd.DataFrame) -> str:
    return next(filter(None, scores["stand_in_scorer"].dropna()), "")


def _estimate(row: pd.Series, metric: str) -> str:
    return f"{number(row[metric])} ({interval(row[f'{metric}_low'], row[f'{metric}_high'])})"


def _named(row: pd.Series) -> str:
    return row["system"] + (" (predictions made elsewhere)" if row["kind"] == "file" else "")


def _unreviewed(study: Study, dataset: str) -> str:
    pairs = study.labelled_pairs(dataset)
    return unreviewed_caution(pairs[pairs["split"] == "test"], "test pair") if len(pairs) else ""


def _finding(study: Study, dataset: str, systems: pd.DataFrame) -> Finding:
    systems = systems.sort_values("f1_at_0", ascending=False)
    best, others = systems.iloc[0], systems.iloc[1:]
    rank = "the highest macro-F1," if len(others) else "a macro-F1 of"
    text = (
        f"On {count(best['n'], 'test pair')} of “{dataset}”, {_named(best)} has "
        f"{rank} {_estimate(best, 'f1_at_0')}."
    )
    # Against the runner-up, and against the baseline that any useful system must beat.
    rivals = [*others["system"][:1], *others["system"][others["kind"] == "majority"]]
    for rival in dict.fromkeys(rivals):
        text += _lead(study.table("entailment/comparisons"), best["system"], rival)
    if best["kind"] == "file" and len(ours := others[others["kind"] != "file"]):
        top = ours.iloc[0]
        text += (
            f" Of the systems run here, {top['system']} is highest: {_estimate(top, 'f1_at_0')}."
        )
    published = study.table("entailment/published")
    if best["paper_test_set"] and len(published):
        top = published.sort_values("f1_at_0").iloc[-1]
        text += (
            f" The best that CH-Wang et al. 2023 published on these pairs is "
            f"{top['f1_at_0']:.2f} ({top['system']}; no interval given)."
        )
    for prefix, scorer, _ in _scorers(systems).values():
        if len(scored := systems.dropna(subset=f"{prefix}f1_at_50")):
            top = scored.sort_values(f"{prefix}f1_at_50").iloc[-1]
            text += (
                f" When explanations must also score 50 by {scorer}"
                f"{' (a stand-in scorer)' if prefix else ''}, {top['system']} gets "
                f"{_estimate(top, f'{prefix}f1_at_50')}."
            )
    return Finding("Entailment", text, _unreviewed(study, dataset))


def _lead(comparisons: pd.DataFrame, best: str, rival: str) -> str:
    for row in comparisons.to_dict("records"):
        if row["metric"] == "f1_at_0" and {row["system_a"], row["system_b"]} == {best, rival}:
            sign = 1 if row["system_a"] == best else -1
            span = interval(*sorted([sign * row["low"], sign * row["high"]]))
            verdict = "established" if row["p_adjusted"] < 0.05 else "not established"
            lead = number(sign * row["difference"])
            return f" Its lead of {lead} over {rival} ({span}) is {verdict}."
    return ""


def _rationale_findings(study: Study, scores: pd.DataFrame) -> list[Finding]:
    findings = []
    for row in study.table("entailment/rationale_quality").to_dict("records"):
        text = (
            f"Accuracy is {number(row['accuracy_without'])}% without the explanation "
            f"({row['without_explanation']}) and {number(row['accuracy_with'])}% with it "
            f"({row['with_explanation']}): a change of {number(row['rationale_quality'])} points "
            f"({interval(row['low'], row['high'])})."
        )
        dataset = scores.set_index("system")["dataset"][row["with_explanation"]]
        findings.append(Finding("Rationale quality", text, _unreviewed(study, dataset)))
    return findings


def _scorers(scores: pd.DataFrame) -> dict[str, tuple[str, str, str]]:
    """Each explanation scorer's column prefix, its name, and what a reader must know of it."""
    stand_in = "This scorer is a stand-in: its figures cannot be compared with published ones."
    return {
        "paper": ("", "BLEURT-20 and BERTScore", "This is the scorer of CH-Wang et al. 2023."),
        "stand-in": ("stand_in_", _stand_in(scores), stand_in),
    }


def _metrics(scores: pd.DataFrame, names: dict[str, str], prefix: str = "") -> pd.DataFrame:
    frame = pd.DataFrame({"System": scores["system"]})
    for metric, heading in names.items():
        column = prefix + metric
        frame[heading] = with_intervals(scores, column, f"{column}_low", f"{column}_high")
    return frame


def _label_table(scores: pd.DataFrame) -> Table:
    frame = _metrics(scores, _LABEL_METRICS)
    frame.loc[scores["sees_true_explanation"], "System"] += " (sees the true explanation)"
    if scores["dataset"].nunique() > 1:
        frame.insert(1, "Dataset", scores["dataset"])
    frame[["N", "Unreadable"]] = scores[["n", "unreadable"]]
    caption = "Percent, with 95% intervals from resampling groups of pairs that share a norm."
    return Table("entailment_scores", "Label scores", caption, frame)


def _published_table(published: pd.DataFrame) -> Table:
    frame = pd.DataFrame({"Their system": published["system"]})
    for metric, heading in (_LABEL_METRICS | _EXPLANATION_METRICS).items():
        if metric in published:
            frame[heading] = [number(value) for value in published[metric]]
    frame["Source"] = published["source"]
    caption = "Their figures, not measured here. F1@50 and F1@60 use BLEURT-20 and BERTScore."
    return Table("entailment_published", "Published by CH-Wang et al. 2023", caption, frame)


def _comparison_table(comparisons: pd.DataFrame, stand_in: str) -> Table:
    names = _LABEL_METRICS | _EXPLANATION_METRICS
    names |= {f"stand_in_{key}": f"{name} ({stand_in})" for key, name in names.items()}
    frame = pd.DataFrame(
        {
            "System": comparisons["system_a"],
            "Minus": comparisons["system_b"],
            "Metric": comparisons["metric"].replace(names),
            "Difference": with_intervals(comparisons, "difference"),
            "Corrected p": comparisons["p_adjusted"].map(p_value),
        }
    )
    caption = "Paired differences in points, with 95% intervals; Holm's correction by metric."
    return Table("entailment_comparisons", "Systems compared", caption, frame, folded=True)


def _explanation_blocks(study: Study, ranked: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = []
    thresholds = study.table("entailment/thresholds")
    for scorer, (prefix, name, note) in _scorers(ranked).items():
        scored = ranked.dropna(subset=f"{prefix}f1_at_50")
        if scored.empty:
            continue
        curves = thresholds.query("scorer == @scorer and system in @scored.system")
        blocks.append(figures.thresholds(curves, name, note))
        frame = _metrics(scored, _EXPLANATION_METRICS, prefix)
        frame["Drop (%)"] = scored[f"{prefix}percent_drop"].map(number)
        caption = f"With 95% intervals. Drop is from macro-F1 to F1@60. {note}"
        title = f"Explanations scored by {name}"
        blocks.append(Table(f"entailment_explanations_{scorer}", title, caption, frame))
    if len(preference := study.table("entailment/preference")):
        frame = preference[["preferred", "ratings"]].rename(columns=str.capitalize)
        frame["Share"] = with_intervals(preference, "share")
        first = preference.iloc[0]
        kappa = number(first["fleiss_kappa"], digits=3)
        caption = (
            f"Percent, with 95% intervals; {count(first['raters'], 'rater')} on "
            f"{count(first['items'], 'item')}; Fleiss' kappa {kappa}."
        )
        blocks.append(Table("entailment_preference", "Preferred explanations", caption, frame))
    return blocks


def _prediction_blocks(predictions: dict[str, pd.DataFrame]) -> list[Block]:
    rows = pd.concat(table.assign(system=name) for name, table in predictions.items())
    rows["y_pred"] = rows["y_pred"].replace("", "Unreadable")
    blocks: list[Block] = []
    notes = rows[rows["note"] != ""].groupby(["system", "note"]).size().reset_index(name="pairs")
    if len(notes):
        frame = notes.rename(columns=str.capitalize)
        blocks.append(Table("entailment_notes", "Irregular predictions", "", frame))
    names = {
        "y_true": "true",
        "y_pred": "predicted",
        "norm_a": "first norm",
        "norm_b": "second norm",
        "expl_true": "true explanation",
        "expl_pred": "system's explanation",
    }
    rows = rows[["system", "note", *names]].rename(columns=names)
    filters, texts = ["system", "true", "predicted"], list(names.values())[2:]
    return [*blocks, Browser("predictions", "Predictions", rows, filters, texts)]
