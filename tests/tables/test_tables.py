"""Ordinary variants of a table give the clean file's result; broken files say what is wrong."""

import bz2
import gzip
import json
import lzma
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnorm.config.base import Source
from crossnorm.errors import UserError
from crossnorm.tables import formats, iter_table, numbers, read_table, write_table
from crossnorm.tables.cells import as_text

COLUMNS = ["id", "situation", "norm"]
ROWS = [["1", "eating, loudly", 'It is "rude".'], ["2", "NA", "None"], ["3", "café 你好", ""]]
CLEAN = 'id,situation,norm\n1,"eating, loudly","It is ""rude""."\n2,NA,None\n3,café 你好,\n'
RECORDS = [{"id": float(i), "situation": s, "norm": n or None} for i, s, n in ROWS]
FRAME = pd.DataFrame(ROWS, columns=COLUMNS)


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


VARIANTS = {
    "clean.csv": CLEAN,
    "capitals.CSV": CLEAN,
    "bom.csv": "\ufeff" + CLEAN,
    "windows.csv": CLEAN.replace("\n", "\r\n"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": FRAME.to_csv(sep=";", index=False),
    "sep-line.csv": "sep=;\n" + FRAME.to_csv(sep=";", index=False),
    "header-case.csv": CLEAN.replace("id,situation,norm", "ID , Situation,NORM"),
    "title.csv": "Survey of norms, 2020\n\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("2,NA", "\n  \n,,\n2,NA") + ",,\n\n",
    "float-ids.csv": pd.DataFrame(RECORDS).to_csv(index=False),
    "reordered.csv": FRAME.assign(extra="x").iloc[:, ::-1].to_csv(index=False),
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN),
    "quoted.tsv": FRAME.to_csv(sep="\t", index=False),
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "table.parquet.gz": gzip.compress(pd.DataFrame(RECORDS).to_parquet()),
    "table.csv.bz2": bz2.compress(CLEAN.encode()),
    "table.jsonl.xz": lzma.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "table.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_reads_like_the_clean_file(tmp_path, name):
    assert read_table(saved(tmp_path, name, VARIANTS[name]), COLUMNS).values.tolist() == ROWS


def test_workbook_with_notes_a_title_and_a_typed_equals_sign(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["These are notes"])
    sheet = book.create_sheet("data")
    for row in [["Title"], [], [None, *COLUMNS], [None, 1.0, "NA", "=the same as above"]]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", COLUMNS)
    assert table.to_dict("index") == {
        4: {"id": "1", "situation": "NA", "norm": "=the same as above"}
    }
    with pytest.raises(UserError, match="no sheet 'Data 2'.*data"):
        read_table(Source(file=str(tmp_path / "book.xlsx"), sheet="Data 2"), COLUMNS)


def test_zip_gives_all_its_tables_and_nothing_else(tmp_path):
    with zipfile.ZipFile(tmp_path / "dump.zip", "w") as archive:
        archive.writestr("dump/README.txt", "About")
        archive.writestr("__MACOSX/dump/._a.csv", b"\x00\xff")
        archive.writestr("dump/a.csv", CLEAN)
        archive.writestr("dump/b.json", json.dumps(RECORDS))
    table = read_table(tmp_path / "dump.zip", COLUMNS)
    assert table.values.tolist() == ROWS * 2
    assert table.index.is_unique
    member = Source(file=str(tmp_path / "dump.zip"), sheet="b.json")
    assert read_table(member, COLUMNS).values.tolist() == ROWS


def test_tsv_without_quoting_loses_no_row(tmp_path):
    path = saved(tmp_path, "t.tsv", 'term\ttext\na\t"Open quote\nb\t"Hi," he said\n')
    assert read_table(path, ["text"]).text.tolist() == ['"Open quote', '"Hi," he said']


def test_spellings_mapping_optional_and_other_columns(tmp_path):
    path = saved(tmp_path, "t.jsonl", '{"Rot-ID": 7, "t": {"en": "x"}, "tags": ["a"]}')
    source = Source(file=str(path), columns={"text": "t.en"})
    row = read_table(source, [("id", "rot_id"), "text"], ["votes"], keep_others=True).loc[1]
    assert row[["id", "text", "votes", "tags"]].tolist() == ["7", "x", "", '["a"]']
    with pytest.raises(UserError, match="`columns` has the key 'text'"):
        read_table(source, ["tags"])
    with pytest.raises(UserError, match="no column 'stars'"):
        read_table(Source(file=str(path), columns={"votes": "stars"}), ["tags"], ["votes"])


def test_chunks_keep_row_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BATCH_ROWS", 2)
    chunks = iter_table(saved(tmp_path, "t.csv", CLEAN), ["id"])
    assert [chunk.index.tolist() for chunk in chunks if len(chunk)] == [[2, 3], [4]]


def test_headings_alone_give_an_empty_table(tmp_path):
    table = read_table(saved(tmp_path, "t.csv", "id,situation\n"), ["id"], ["norm"])
    assert (len(table), list(table)) == (0, ["id", "norm"])


BROKEN = {
    "gbk.csv": (CLEAN.encode("gb18030"), "`encoding`"),
    "utf16.jsonl": (json.dumps(RECORDS[0]).encode("utf-16"), "`encoding`"),
    "empty.csv": ("", "is empty"),
    "renamed.csv": (CLEAN.replace("norm", "rule"), "no column 'norm'.*id, situation, rule"),
    "twice.csv": ("id,situation,norm,norm\n", "several columns named 'norm'"),
    "comma.csv": (CLEAN + "4,one, two,three\n", "row 5 has 4 cells"),
    "short.csv": (CLEAN + "4,cut o", "row 5 has 2 cells"),
    "quote.csv": (CLEAN + '4,"open,x\n5,b,c\n', "row 5: a quotation mark"),
    "torn.jsonl": (json.dumps(RECORDS[0]) + '\n{"id": 2', "line 2 is not valid JSON"),
    "torn.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
    "text.xlsx": (CLEAN, "cannot be read"),
    "text.parquet": (CLEAN, "cannot be read"),
    "table.sav": (CLEAN, "must end in"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_file_is_named_with_the_cause(tmp_path, name):
    content, message = BROKEN[name]
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_table(saved(tmp_path, name, content), COLUMNS)


def test_encoding_setting(tmp_path):
    path = saved(tmp_path, "t.csv", CLEAN.encode("gb18030"))
    assert read_table(Source(file=str(path), encoding="gb18030"), COLUMNS).values.tolist() == ROWS


def test_numbers_refuse_to_guess():
    frame = pd.DataFrame({"votes": ["12", "1e3", "", "１５", "1,234"]}, index=range(2, 7))
    assert numbers(frame[:4], "votes", "t.csv").fillna(-1).tolist() == [12, 1000, -1, 15]
    with pytest.raises(UserError, match="t.csv, row 6: `votes` is '1,234'"):
        numbers(frame, "votes", "t.csv")


def test_csv_holds_no_formula(tmp_path):
    write_table(pd.DataFrame({"text": ["=1+1", "@x", "-0.5"], "n": -1}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "text,n\n'=1+1,-1\n'@x,-1\n-0.5,-1\n"


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.text("'\"=-+@,;\t\n 1aé你").map(as_text), min_size=1, max_size=20))
def test_written_text_is_read_back(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.mktemp("table") / f"t.{suffix}"
    write_table(pd.DataFrame({"key": "k", "text": texts}), path)
    assert read_table(path, ["key", "text"]).text.tolist() == texts
