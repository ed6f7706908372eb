import pandas as pd


def test_the_authors_predictions_are_scored_beside_the_published_figures(data, study):
    def released(name):
        return {"kind": "file", "predictions": f"public:SocNormNLI/data/{name}.csv"}

    scoring = {
        "scorer": None,
        "rationale_quality": {"gold": {"without_explanation": "io", "with_explanation": "ir-o"}},
    }
    systems = {
        "flan": released("bert_bleurt_scores/t5-flan_scored"),
        "io": released("model_outputs_test_set/t5-io"),
        "ir-o": released("model_outputs_test_set/t5-ir_o"),
    }
    config = {
        "study": "released",
        "datasets": {"socnormnli": {"format": "socnormnli"}},
        "entailment": {"data": "socnormnli", "systems": systems, "scoring": scoring},
    }
    study.run(config, "results/released/entailment/scores.csv")
    scores, published, rationale = (
        pd.read_csv(study.dir / f"results/released/entailment/{name}.csv", index_col=0)
        for name in ("scores", "published", "rationale_quality")
    )
    figures = published.columns.drop("source")
    assert scores.loc["flan", figures].tolist() == published.loc["FLAN-T5", figures].tolist()
    assert scores["sees_true_explanation"].tolist() == [False, False, True]
    assert round(rationale.loc["gold", "rationale_quality"], 1) == 42.7
