"""Which data and models produced the results."""

import pandas as pd

from crossnorm.report.blocks import Section, Study, Table
from crossnorm.report.wording import listing, sentence_case

_COLLECTIONS = {
    "bundled:starter": "the bundled starter data (model-written)",
    "public:SocNormNLI": "SocNormNLI (CH-Wang et al. 2023)",
    "public:GeoMLAMA": "GeoMLAMA (Yin et al. 2022)",
    "public:LLM_cultural_commonsense": "the prompts of Shen et al. 2024, from GeoMLAMA, CANDLE "
    "and GenericsKB",
    "public:social-chem": "Social Chemistry 101 (Forbes et al. 2020)",
    "public:candle": "CANDLE (Nguyen et al. 2023)",
    "bundled:": "",  # prompts and word lists
}


def made_from(study: Study) -> dict[str, str]:
    """A line on the data and a line on the models, for the top of the page."""
    data = dict.fromkeys(map(_collection, study.record["data"]))
    models = dict.fromkeys(
        spec["id"].rpartition("/")[2] for spec in study.record["models"].values()
    )
    return {"Data": sentence_case(listing(filter(None, data))), "Models": listing(models)}


def _collection(file: str) -> str:
    known = (name for start, name in _COLLECTIONS.items() if file.startswith(start))
    return next(known, file if file.startswith("hub:") else file.rpartition("/")[2])


def sources_section(study: Study) -> Section:
    record = study.record
    models = pd.DataFrame(
        [{"name": name, **spec} for name, spec in record["models"].items()],
        columns=["name", "id", "kind", "revision", "precision"],
        dtype="str",
    ).fillna("")
    models["revision"] = [revision[:12] for revision in models["revision"]]
    digests = [(file, digest[:16]) for file, digest in record["data"].items()]
    files = pd.DataFrame(digests, columns=["File", "Digest"])
    versions = pd.DataFrame(list(record["versions"].items()), columns=["Package", "Version"])
    whole = "provenance.json holds these in full, with every setting."
    tables = [
        Table("models", "Models", whole, models.rename(columns=str.capitalize)),
        Table("data", "Data and prompt files", whole, files, folded=True),
        Table("versions", "Software", "", versions, folded=True),
    ]
    return Section("sources", "Data and models", blocks=[t for t in tables if len(t.frame)])
