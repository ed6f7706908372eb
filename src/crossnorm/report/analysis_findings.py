"""What the opening says about where norms differ, with the norms that it quotes."""

import pandas as pd

from crossnorm.report import plots
from crossnorm.report.blocks import (
    Figure,
    Finding,
    Quote,
    Quotes,
    Standing,
    rows_link,
)
from crossnorm.report.wording import (
    count,
    interval,
    listing,
    number,
    percent,
    share_text,
)

ROWS = "analysed_pairs"
UNAUDITED = "No random audit has checked these labels, so this is not a finding."
_NO_CONTROL = "These data cannot show how often people disagree within one culture."
BASELINES = {"within cultures": "within each culture", "other themes": "on other themes"}
_QUOTED = 3


def difference_findings(
    comparisons: pd.DataFrame, differences: pd.DataFrame, audited: bool
) -> list[Finding]:
    """The theme that differs most if one is established, and otherwise the overall rate."""
    rated = comparisons.dropna(subset="contradiction").sort_values("contradiction", ascending=False)
    if rated.empty:
        return [Finding("Norms", " ".join(comparisons["statement"]))]
    row, standing = rated.iloc[0], Standing.MEASURED
    leads = len(rated) > 1 and row["contradiction"] > rated["contradiction"].iloc[1]
    most = "most often: " if leads else ""
    caution = "" if comparisons["control"].any() else _NO_CONTROL
    found = differences[differences["finding"]]
    if len(more := found[found["difference"] > 0]):
        row, standing, differences = more.iloc[0], Standing.ESTABLISHED, more
        text = (
            f"{row['cultures']} norms differ most on “{row['theme']}”: "
            f"{share_text(row['contradiction'], row['low'], row['high'])} of pairs contradict, "
            f"against {percent(row['baseline'])} {BASELINES[row['compared_with']]}."
        )
    elif audited:
        text = (
            f"{row['cultures']} norms on the same subject contradict {most}in "
            f"{share_text(row['contradiction'], row['low'], row['high'])} of pairs."
        )
        if differences["p"].notna().any():
            text += " The themes below lead, but by no more than chance could give."
    else:
        text = (
            f"The labeller said that {row['cultures']} norms contradict {most}in "
            f"{percent(row['contradiction'])} of {count(row['pairs'], 'pair')} on the same subject."
        )
        caution = UNAUDITED
    quotes = quoted_norms("norms_that_differ_most", "Norms that differ most", differences, "differ")
    findings = [Finding("Norms", text[0].upper() + text[1:], caution, {}, standing, quotes)]
    if len(less := found[found["difference"] < 0]):
        themes = listing(f"“{row.theme}” ({row.cultures})" for row in less.itertuples())
        findings.append(Finding("Agreement", f"The norms agree unusually often on {themes}."))
    if found.empty and differences["p"].notna().any():
        text = "No theme is established as more or less disputed than it would be by chance."
        findings.append(
            Finding("a theme on which the cultures differ more", text, standing=Standing.NULL)
        )
    return findings


def excess_finding(comparisons: pd.DataFrame, audited: bool) -> list[Finding]:
    rows = comparisons.dropna(subset="excess_low")
    if rows.empty:
        return []
    rows = rows.sort_values(["finding", "excess"], ascending=False)
    row, topic = rows.iloc[0], "Between and within cultures"
    rates = f"{percent(row['between'])} of pairs contradict between {row['cultures']} norms, and "
    rates += f"{percent(row['within'])} within each"
    if not audited:
        return [Finding(topic, f"The labeller said that {rates}.", UNAUDITED)]
    text = (
        f"{rates}: an excess of {number(100 * row['excess'], 0)} points "
        f"({interval(100 * row['excess_low'], 100 * row['excess_high'], 0)})"
        f"{'' if row['finding'] else ', which is not established'}."
    )
    drawing, axes = plots.single(0.9 + 0.3 * len(rows), plots.NARROW)
    names = {"excess": "estimate", "excess_low": "low", "excess_high": "high"}
    effects = rows[list(names)].rename(columns=names).assign(significant=rows["finding"])
    plots.forest(axes, effects, range(len(rows)))
    plots.row_labels(axes, [f"{a} and\n{b}" for a, b in rows[["first", "second"]].to_numpy()])
    axes.set_xlabel("Excess disagreement, in points")
    plots.legend(drawing)
    caption = "How much more often norms contradict between two cultures than within them."
    figure = Figure("excess_disagreement", topic, caption, drawing, rows_link(ROWS))
    standing = Standing.ESTABLISHED if row["finding"] else Standing.MEASURED
    one_sided = pd.isna(row["within_a"]) or pd.isna(row["within_b"])
    caution = f"Only {row['control']} norms have a control." if one_sided else ""
    return [Finding(topic, text, caution, standing=standing, picture=figure)]


def quoted_norms(
    name: str, title: str, ranked: pd.DataFrame, kind: str, most: int = _QUOTED
) -> Quotes | None:
    rows = ranked[ranked[f"{kind}_a"] != ""].drop_duplicates(f"{kind}_a").head(most)
    quotes = []
    for row in rows.to_dict("records"):
        if row["basis"] == "labeller":
            note = f"The labeller said that {percent(row['contradiction'])} of pairs contradict."
        else:
            note = f"{share_text(row['contradiction'], row['low'], row['high'])} contradict."
            note *= pd.notna(row["contradiction"])
            if kind == "differ" and row["stricter"] in (row["first"], row["second"]):
                note += f" The {row['stricter']} norm is mostly the stricter."
            if not row[f"{kind}_reviewed"]:
                note += " No person has read this pair."
        sides = {row["first"]: row[f"{kind}_a"], row["second"]: row[f"{kind}_b"]}
        quotes.append(Quote(row["theme"], sides, note.strip()))
    caption = "One of the clearest pairs of each theme."
    return Quotes(name, title, caption, quotes, rows_link(ROWS)) if quotes else None
