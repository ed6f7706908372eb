# Needs: the corpora. Gives: norms/pairs.csv, the texts to compare with what they say, and statistics.

if CONFIG.norms:
    ALIGN, CORPORA = CONFIG.norms.align, CONFIG.norms.corpora
    # Corpora go by number. 0 is `norms.situations`, to which the others are aligned.
    ALL, OTHERS = range(len(CORPORA)), range(1, len(CORPORA))
    LANGUAGES = [(corpus.culture, corpus.language) for corpus in CORPORA]
    VERIFIER = ALIGN.verify and model(ALIGN.verify.model)
    VERIFYING = dict(verify=ALIGN.verify, verifier=VERIFIER, strip_formulas=ALIGN.strip_formulas)

    rule read_corpus:
        """One culture's distinct situations or questions, and their norms or answers."""
        output:
            texts=work("norms/corpora/{corpus}/texts.parquet"),
            rows=work("norms/corpora/{corpus}/rows.parquet"),
            content=work("norms/corpora/{corpus}/content.parquet"),
            counts=work("norms/corpora/{corpus}/counts.parquet"),
            left_out=work("norms/corpora/{corpus}/left_out.parquet"),
        resources:
            **needs(mem_mb=4000, minutes=30),
        params:
            **step(
                "norms.corpora.read:read_corpus",
                source=lambda w: CORPORA[int(w.corpus)].table(),
                comments=lambda w: CORPORA[int(w.corpus)].comments,
                side=lambda w: "question" if int(w.corpus) else "situation",
                max_characters=lambda w: getattr(CORPORA[int(w.corpus)], "max_characters", None),
            ),

    TEXTS = expand(rules.read_corpus.output.texts, corpus=ALL)

    rule describe_corpora:
        """The questions' commonest tags, and the lengths of their answers."""
        input:
            texts=TEXTS,
        output:
            **tables(top_tags="norms/top_tags", answer_lengths="norms/answer_lengths"),
        params:
            **step("norms.corpora.describe:describe_corpora"),

    rule embed_shard:
        """The vectors of one share of every corpus."""
        input:
            texts=TEXTS,
        output:
            vectors=work("norms/vectors/{shard}-of-{shards}.npz"),
        threads: MODEL_THREADS
        resources:
            **needs(mem_mb=8000, minutes=240, gpu=model(ALIGN.model)),
        params:
            **step(
                "norms.align.embed:embed_shard",
                model=model(ALIGN.model),
                strip_formulas=ALIGN.strip_formulas,
                shard=lambda w: w.shard,
                shards=lambda w: w.shards,
            ),

    SHARDS = expand(rules.embed_shard.output, shard=range(ALIGN.shards), shards=ALIGN.shards)

    rule find_neighbours:
        """Each text's nearest texts on the other side, between the first corpus and one other."""
        input:
            shards=SHARDS,
        output:
            candidates=work("norms/corpora/{corpus}/candidates.parquet"),
            random=work("norms/corpora/{corpus}/random_pairs.parquet"),
        threads: MODEL_THREADS
        resources:
            **needs(mem_mb=8000, minutes=60, gpu=True),
        params:
            **step(
                "norms.align.neighbours:find_neighbours",
                corpus=lambda w: w.corpus,
                approximate=ALIGN.approximate,
            ),

    rule align_situations:
        """One-to-one pairs that reach the threshold and pass the verifier."""
        input:
            texts=TEXTS,
            candidates=expand(rules.find_neighbours.output.candidates, corpus=OTHERS),
            random=expand(rules.find_neighbours.output.random, corpus=OTHERS),
            corpus_counts=expand(rules.read_corpus.output.counts, corpus=ALL),
        output:
            **tables(
                pairs="norms/pairs",
                counts="norms/alignment_counts",
                cosines="norms/cosines",
                rejected="norms/rejected_pairs",
                encoder_check="norms/encoder_check",
            ),
        threads: MODEL_THREADS
        resources:
            **needs(mem_mb=8000, minutes=120, gpu=[VERIFIER]),
        params:
            **step(
                "norms.align.pairs:align_situations",
                languages=LANGUAGES,
                settings=ALIGN.matching(),
                encoder=model(ALIGN.model),
                **VERIFYING,
            ),

    rule find_controls:
        """The matches of every two cultures, and matches within each that mirror them."""
        input:
            pairs=rules.align_situations.output.pairs,
            texts=TEXTS,
            shards=SHARDS,
        output:
            **tables(links="norms/links", control="norms/control"),
        threads: MODEL_THREADS
        resources:
            **needs(mem_mb=8000, minutes=120, gpu=[VERIFIER]),
        params:
            **step(
                "norms.align.controls:find_controls",
                cultures=CONFIG.norms.culture_names,
                settings=CONFIG.norms.control,
                **VERIFYING,
            ),

    rule collect_answers:
        """The linked texts' answers and finished norms, and the rows that are not used."""
        input:
            links=rules.find_controls.output.links,
            rows=expand(rules.read_corpus.output.rows, corpus=ALL),
            contents=expand(rules.read_corpus.output.content, corpus=ALL),
            unread=expand(rules.read_corpus.output.left_out, corpus=ALL),
        output:
            **tables(left_out="norms/left_out"),
            answers=work("norms/aligned_answers.parquet"),
            finished=work("norms/finished_norms.parquet"),
            others=work("norms/other_columns.parquet"),
        params:
            **step(
                "norms.corpora.collect:collect_answers",
                corpora=[corpus.model_dump(exclude={"max_characters"}) for corpus in CORPORA],
                control=CONFIG.norms.control,
            ),

    rule sample_pairs:
        """A random sample of the pairs, as a sheet for people to check."""
        input:
            pairs=rules.align_situations.output.pairs,
        output:
            workbook=f"{OUT}/norms/alignment_sample.xlsx",
            sheet=f"{OUT}/norms/alignment_sample.csv",
        params:
            **step(
                "norms.align.check:sample_pairs",
                size=ALIGN.sample_size,
                seed=ALIGN.seed,
                threshold=ALIGN.threshold,
            ),

    rule estimate_precision:
        """How many pairs truly match, by the checked copies of that sheet."""
        input:
            pairs=rules.align_situations.output.pairs,
        output:
            **tables(precision="norms/alignment_precision"),
        params:
            **step(
                "norms.align.check:estimate_precision",
                checked=ALIGN.checked,
                threshold=ALIGN.threshold,
                wanted=ALIGN.wanted_precision,
            ),

    PUBLISHED["norms"] += [
        *rules.sample_pairs.output,
        *rules.estimate_precision.output,
        *rules.align_situations.output,
        *rules.find_controls.output,
        *rules.describe_corpora.output,
        rules.collect_answers.output.left_out,
        rules.collect_answers.output.left_out_csv,
    ]
