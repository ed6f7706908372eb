"""The reading check lets a good translator through."""

import csv

import pandas as pd

from crossnorm.config.norms import ReadingCheck
from crossnorm.models import load_model
from crossnorm.norms.reading import reading_fault


def test_tatoebas_own_translations_pass(data, server, store, minilm):
    table = pd.read_csv(data / "samples/tatoeba_cmn_eng.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    english = dict(zip(table.cmn, table.eng, strict=True))
    # One sentence a row, since the check would split the others.
    sentences = [text for text in english if not any(mark in text[:-1] for mark in "。！？.!?")]
    server.reply = lambda prompt: english[prompt.splitlines()[-1]]
    model = load_model(server.spec, store)
    for corpus in (sentences[start::20][:30] for start in range(20)):
        assert reading_fault(model, corpus, "Chinese", minilm, ReadingCheck()) is None
