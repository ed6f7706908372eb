"""The analysis section: which topics go with contradiction between the cultures."""

import pandas as pd

from crossnorm.report import plots
from crossnorm.report.blocks import Figure, Finding, Heading, Section, Study, Table, rows_link
from crossnorm.report.norms import pairs_browser
from crossnorm.report.wording import count, number, p_value, share_text, with_intervals

_TOP_WORDS = 6


def analysis_section(study: Study) -> Section:
    section = Section("analysis", "Topics")
    dataset = study.setting("analysis.data")
    pairs = study.labelled_pairs(dataset)
    browser = "pairs" if pairs is study.tables.get("norms/dataset") else "analysed_pairs"
    for summary in study.table("analysis/summary").to_dict("records"):
        text = summary["text"]
        title = f"Topics of {_text_name(text, pairs)}"
        section.blocks.append(Heading(title, summary["statement"]))
        if not summary["analysed"]:
            continue
        share = share_text(*(summary[f"contradiction{end}"] for end in ("", "_low", "_high")))
        unrelated = "with" if study.setting("analysis.include_no_relation") else "without"
        lead = (
            f"Of {count(summary['pairs'], 'pair')} in the dataset “{dataset}” ({unrelated} those "
            f"labelled No Relation), {share} are contradictions."
        )
        section.findings.append(Finding(title, f"{lead} {summary['statement']}"))
        effects = study.table("analysis/effects").merge(
            study.table("analysis/topics")[["text", "topic", "words"]]
        )
        effects = effects[effects["text"] == text].sort_values("effect", ascending=False)
        section.blocks += [_forest(title, effects, rows_link(browser)), _table(title, effects)]
    if section.blocks and not section.findings:
        reasons = study.table("analysis/summary")["statement"].unique()
        section.findings.append(Finding("Topics", " ".join(reasons)))
    if section.blocks and len(pairs) and browser != "pairs":
        section.blocks.append(
            pairs_browser(browser, f"Norm pairs of the dataset “{dataset}”", pairs)
        )
    return section


def _text_name(text: str, pairs: pd.DataFrame) -> str:
    if text == "situation":
        return "situations"
    return text if pairs.empty else f"{pairs[f'culture_{text[-1]}'].iloc[0]} norms"


def _row_label(label: str, words: str) -> str:
    top = ", ".join(words.split()[:_TOP_WORDS])
    return top if top.startswith(label) else f"{label}: {top}"


def _forest(title: str, effects: pd.DataFrame, link: str) -> Figure:
    drawing, axes = plots.single(0.8 + 0.26 * len(effects))
    estimates = effects.rename(columns={"effect": "estimate", "finding": "significant"})
    plots.forest(axes, estimates, range(len(effects)))
    plots.row_labels(axes, list(map(_row_label, effects["label"], effects["words"])))
    axes.xaxis.set_major_formatter(lambda points, _: number(points / 100, 2))
    axes.set_xlabel("Change in the probability of contradiction")
    plots.legend(drawing)
    first = effects.iloc[0]
    caption = (
        f"The change as a topic's share of the text goes from none to all, with 95% intervals; "
        f"{count(first['pairs'], 'pair')} in {count(first['clusters'], 'group')} that share a "
        "norm. These are associations, not causes."
    )
    if first["unreviewed"]:
        caption += f" Unreviewed labels: {first['unreviewed']:,}."
    return Figure(f"topics_{first['text']}", f"{title} and contradiction", caption, drawing, link)


def _table(title: str, effects: pd.DataFrame) -> Table:
    frame = pd.DataFrame(
        {
            "Topic": effects["label"],
            "Effect": with_intervals(effects, "effect", scale=1, digits=2),
            "Corrected p": effects["p_adjusted"].map(p_value),
            "Detectable": [number(effect, 2) for effect in effects["detectable"]],
            "Refits": effects["refits"],
            "Topic recurs": effects["topic_recurs"],
            "Finding recurs": effects["finding_recurs"],
            "Plain r": [number(rho, 2) for rho in effects["paper_rho"]],
            "Plain p": effects["paper_p"].map(p_value),
        }
    )
    caption = (
        "Changes in probability, with 95% intervals. Refits use other seeds. Plain r and p are the "
        "method of CH-Wang et al. 2023 run on these data, for comparison only: it treats pairs "
        "as independent and does not correct for multiple tests."
    )
    name = f"topics_{effects['text'].iloc[0]}_effects"
    return Table(name, f"{title}: effects", caption, frame, folded=True)
