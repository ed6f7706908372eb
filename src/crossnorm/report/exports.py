"""Tables as LaTeX, and browsable rows as compact data for the page."""

import base64
import gzip
import json

import pandas as pd

from crossnorm.report.blocks import Browser, Table

MOST_ROWS = 250_000  # beyond this a page is too large to send to anyone
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "−": "$-$",
        "×": r"$\times$",
        "\n": " ",
    }
)


def is_numeric(column: pd.Series) -> bool:
    """Whether a column of formatted cells should be set flush right."""
    return bool(column.astype(str).str.fullmatch(r"[-+−<\d.,%*|\[\] ]*|n/a").all())


def latex(table: Table) -> str:
    """A booktabs table. Pandas' own escaping leaves `|`, `<` and a leading `[` to break it."""
    frame = table.frame
    lines = [frame.columns, *frame.itertuples(index=False)]
    rows = [" & ".join(str(cell).translate(_LATEX) for cell in line) + r" \\" for line in lines]
    rows = ["{}" * row.startswith(("[", "*")) + row for row in rows]  # or they would be arguments
    columns = "".join("r" if is_numeric(frame[name]) else "l" for name in frame)
    caption = f"{table.title}. {table.caption}".translate(_LATEX)
    return "\n".join(
        [
            r"\begin{table}\centering\small",
            rf"\caption{{{caption}}}\label{{tab:{table.name}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def packed_rows(browser: Browser) -> str:
    """Each column as its distinct values and a code per row, compressed. See page.js."""
    frame = browser.frame.reset_index(drop=True)
    if len(frame) > MOST_ROWS:
        frame = frame.sample(MOST_ROWS, random_state=0).sort_index()
    columns = []
    for name in frame:
        codes, values = pd.factorize(frame[name].astype("str").fillna(""))
        columns.append(
            {
                "name": name,
                "values": values.tolist(),
                "codes": codes.tolist(),
                "filter": name in browser.filters,
                "text": name in browser.texts,
            }
        )
    text = json.dumps(columns, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
