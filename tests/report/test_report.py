"""What the report of a study with planted habits says."""

import re
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest


def first_screen(html):
    opening = html[html.index("<main>") : html.index("</section>")]
    return " ".join(re.sub(r"<svg.*?</svg>|<[^>]*>", " ", opening, flags=re.S).split())


def test_the_opening_says_what_was_asked_and_what_was_found(planted):
    html = planted.page.read_text("utf-8")
    text = first_screen(html)
    assert "Where do US and Thai norms agree and differ?" in text
    assert "How evenly do the models know 3 countries?" in text
    assert "Countries: China, India and Iran" in text and "Models: fake-model" in text
    gap = "90 points lower on Iran than on the other countries (95% interval"
    assert text.index(gap) < text.index("Leaderboard"), "what is established comes first"
    assert "picks China more often than the other countries in English" in text
    assert re.search("Looked for and not established: [^.]*a gap between models", text)
    assert 2 < html.count("<article") <= 5
    assert "GPT-4" not in html, "published figures belong only beside the papers' data"
    assert gap in planted.study.printed.partition("Findings:")[2]


def test_the_methods_paragraph_lists_what_it_cites(planted):
    methods = planted.page.read_text("utf-8").partition('<section id="methods">')[2]
    assert "we probed fake-model on" in methods and "Shen et al. (2024)" in methods
    assert "Shen, Logeswaran" in methods and "Forbes" not in methods


def test_a_table_that_the_report_cannot_find_is_an_error(planted, tmp_path):
    tables = planted.tables("probes")
    del tables["probes/stability"]
    with pytest.raises(KeyError, match="probes/stability"):
        planted.rebuilt(tables, tmp_path)


def test_figures_and_tables_are_also_files(planted):
    html = (planted.results / "report.html").read_text("utf-8")
    figures = list((planted.results / "report/figures").glob("*.svg"))
    assert len(figures) == html.count("<figure") > 5
    titles = [text for figure in figures for text in ElementTree.parse(figure).getroot().itertext()]
    assert "planted" in titles
    tables = planted.results / "report/tables"
    for kind in ("csv", "tex"):
        assert len(list(tables.glob(f"*.{kind}"))) == html.count("<details id")
    assert r"Food \& \$drink\$" in (tables / "probes_food_drink__scores.tex").read_text("utf-8")


def test_snakemake_report_carries_the_page_and_figures(planted):
    planted.study.run(planted.study.config, "--report", "all.zip")
    names = zipfile.ZipFile(planted.study.dir / "all.zip").namelist()
    assert any(name.endswith("entailment_f1.svg") for name in names)


def test_no_gap_is_claimed_unless_it_holds_after_correction(planted, tmp_path):
    tables = planted.tables("probes")
    tables["probes/effects"] = tables["probes/effects"].assign(
        significant=False, established=False, detectable=0.25
    )
    html = planted.rebuilt(tables, tmp_path).read_text("utf-8")
    assert "No gap is established in 3 tests, which could miss a gap under about 25 points" in html
    assert "points lower" not in html


@pytest.mark.parametrize(("other", "leads"), [(0.1, True), (0.3, False), (float("nan"), False)])
def test_two_cultures_differ_most_often_only_if_others_differ_less(planted, tmp_path, other, leads):
    tables = planted.tables("analysis")
    first = tables["analysis/comparisons"].assign(contradiction=0.3)
    second = first.assign(culture_b="Peruvian", contradiction=other)
    tables["analysis/comparisons"] = pd.concat([first, second], ignore_index=True)
    tables["analysis/differences"] = tables["analysis/differences"].assign(finding=False)
    opening = first_screen(planted.rebuilt(tables, tmp_path).read_text("utf-8"))
    assert ("most often" in opening) == leads


def test_stand_in_scores_carry_their_own_name(planted, tmp_path):
    tables = planted.tables("entailment")
    tables["entailment/scores"] = tables["entailment/scores"].assign(
        stand_in_f1_at_50=12.0, stand_in_scorer="Tiny scorer"
    )
    tables["entailment/thresholds"] = pd.DataFrame(
        {"system": "majority", "scorer": "stand-in", "threshold": [0, 50], "f1": [20.0, 12.0]}
    )
    html = planted.rebuilt(tables, tmp_path).read_text("utf-8")
    assert "Explanations scored by Tiny scorer" in html
    assert "BLEURT" not in html


def test_scores_are_not_rounded_twice(planted, tmp_path):
    tables = planted.tables("entailment")
    # 15, 2 and 28 of 52. To one decimal these are 28.8, 3.8 and 53.8, yet each would round up.
    tables["entailment/scores"] = tables["entailment/scores"].assign(
        f1_at_0=28.85, f1_at_0_low=3.85, f1_at_0_high=53.85
    )
    html = planted.rebuilt(tables, tmp_path).read_text("utf-8")
    assert "28.85 (95% interval 3.85 to 53.85)" in html
    assert "28.85 [3.85, 53.85]" in html


def test_empty_tables_give_a_page_without_figures(planted, tmp_path):
    tables = {
        name: table.iloc[:0] for name, table in planted.tables("probes", "entailment").items()
    }
    assert "<figure" not in planted.rebuilt(tables, tmp_path).read_text("utf-8")


def test_text_in_figures_stays_text_in_any_script(planted, tmp_path):
    names = ["礼物", "उपहार", "هدیه‌ها", "<b>$x$"]
    curve = pd.DataFrame({"epoch": [1], "train_loss": 2.0, "validation_loss": 1.0, "kept": True})
    tables = planted.tables("entailment")
    planted.rebuilt(tables | {f"entailment/training/{name}": curve for name in names}, tmp_path)
    figure = ElementTree.parse(tmp_path / "figures/entailment_training.svg")
    assert set(names) <= set(figure.getroot().itertext())
