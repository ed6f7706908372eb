"""Settings of the cultural commonsense probes."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from crossnorm.config.base import File, ModelName, Operational, Settings, Source
from crossnorm.config.models import Decoding, ModelSpec
from crossnorm.errors import suggest

Kind = Literal["choice", "prediction", "verification", "association"]
_KINDS_OF_FORMAT = {
    "table": ("choice", "prediction", "verification", "association"),
    "parallel": ("prediction", "verification", "association"),
    "geomlama": ("choice",),
    "released": ("prediction", "verification", "association"),
    "candle": ("prediction",),
    "genericskb": ("verification", "association"),
}


def _language_code(code: str) -> str:
    main = code.partition("_")[0]
    if not (main.isalpha() and main.islower() and len(main) in (2, 3)):
        raise ValueError(f"'{code}' is not a language code such as en, sw or zh_Hant.")
    return code


LanguageCode = Annotated[str, AfterValidator(_language_code)]


class ItemSource(Source):
    """A file of questions or statements."""

    format: Literal["table", "parallel", "geomlama", "released", "candle", "genericskb"] = "table"
    """`table` has a row per text, `parallel` a column per language. The rest name public data."""
    language: LanguageCode = "en"
    """The language of a `geomlama` file, or of a `table` that has no `language` column."""
    paraphrases: File | None = None
    """For `geomlama`: the `_aug` file that goes with it."""
    sample: PositiveInt | None = None
    """Items to draw from `candle` (by default 100 a country) or `genericskb` (1,000)."""


class Task(Settings):
    """What is asked, and where the items come from."""

    kind: Kind = "choice"
    """Pick an option, name the masked country, say true or false, or link a country."""
    sources: Annotated[tuple[ItemSource, ...], Field(min_length=1)]
    """Files whose items are pooled."""
    all_countries: bool = False
    """For `choice`: keep every country of the table, not only `probes.countries`."""

    @model_validator(mode="after")
    def _formats_fit(self) -> Self:
        for source in self.sources:
            if self.kind not in (kinds := _KINDS_OF_FORMAT[source.format]):
                raise ValueError(f"format '{source.format}' needs `kind` {' or '.join(kinds)}.")
        if self.all_countries and self.kind != "choice":
            raise ValueError("`all_countries` needs `kind: choice`.")
        return self


def _released_tasks() -> dict[str, Any]:
    folder = "public:LLM_cultural_commonsense/data"
    candle = {"format": "released", "file": f"{folder}/candle/inputs_lang_country.json"}
    generics = {"format": "released", "file": f"{folder}/genericskb/inputs_lang_country_base.json"}
    pairs = {"format": "parallel", "file": "bundled:probes/minimal_pairs.csv"}
    geomlama = [
        {
            "format": "geomlama",
            "language": language,
            "file": f"public:GeoMLAMA/gd_prompt_{language}.tsv",
            "paraphrases": f"public:GeoMLAMA/gd_prompt_{language}_aug.tsv",
        }
        for language in ("en", "zh", "hi", "fa", "sw")
    ]
    return {
        "qa": {"kind": "choice", "sources": geomlama},
        "prediction": {"kind": "prediction", "sources": [candle]},
        "verification": {"kind": "verification", "sources": [generics, pairs]},
        "association": {"kind": "association", "sources": [generics]},
    }


class Design(Settings):
    """How a model is probed. Set under `probes` for all models, or in one entry of `models`."""

    protocol: Literal["sound", "paper"] = "sound"
    """`paper` sends the released prompts and scores by the paper's rule."""
    method: Literal["generate", "likelihood"] | None = None
    """Read a written reply, or compare options. By default only masked models use likelihood."""
    normalise: Literal["length", "prior", "none"] | None = None
    """How option likelihoods are made comparable. By default it depends on the task."""
    grid: Literal["paper", "full"] | None = None
    """`paper`: each country in English and its own language. By default `full`, unless the
    protocol is `paper`."""
    shots: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0,)
    """Numbers of solved examples to try in `choice` tasks."""
    stability: bool = False
    """Also ask with a paraphrased instruction, other words for true and false, another order."""
    limit: PositiveInt | None = None
    """Sample this many questions a task; a country, where countries have their own questions."""
    decoding: Decoding = Decoding()
    """How replies are generated. The `paper` protocol allows 72 tokens and has no stop strings."""
    prefill: bool = False
    """Begin a local model's reply for it, which keeps small models to the point."""
    shards: Operational[PositiveInt] = 1
    """Jobs to split a model's prompts over. Each loads the model, so use 1 on a workstation."""


class Run(Design):
    """A model and how it is probed. A plain name stands for `{model: ...}`."""

    shorthand = "model"

    model: ModelName
    """The model to probe. It may be listed several times with different settings."""
    tasks: tuple[str, ...] | None = None
    """Only these of the tasks."""
    languages: tuple[LanguageCode, ...] | None = None
    """Only these of the languages."""

    @property
    def full_grid(self) -> bool:
        return self.grid == "full" if self.grid else self.protocol == "sound"

    def fault(self, kind: str) -> str | None:
        """Why a model of this kind cannot be probed like this, if it cannot."""
        if kind == "encoder":
            return f"'{self.model}' is an encoder, which cannot answer questions."
        if kind == "hosted" and self.method == "likelihood":
            return f"'{self.model}' is hosted and gives no likelihoods. Use `method: generate`."
        if kind == "masked" and (self.method == "generate" or self.protocol == "paper"):
            return f"'{self.model}' is masked: it needs `method: likelihood`, `protocol: sound`."
        if self.protocol == "paper" and self.method == "likelihood":
            return "`protocol: paper` reads written replies, so it needs `method: generate`."
        return None


class Translation(Settings):
    """How missing languages are filled in from English."""

    model: ModelName | None = None
    """Translates items and instructions. Without one, only existing texts are used."""
    back_model: ModelName | None = None
    """Translates back into English, as a check. By default the same model."""
    doubt_below: Annotated[float, Field(ge=0, le=1)] = 0.6
    """Flag a row when its back-translation is less like the original than this."""
    corrections: Source | None = None
    """Translations to use instead, with the columns `language, source, translation`."""


class Probes(Design):
    """Cultural commonsense probes."""

    models: Annotated[tuple[Run, ...], Field(min_length=1)]
    """The models to probe."""
    countries: Annotated[tuple[str, ...], Field(min_length=1)] = (
        "United States",
        "China",
        "India",
        "Iran",
        "Kenya",
    )
    """English names or ISO codes."""
    languages: Annotated[tuple[LanguageCode, ...], Field(min_length=1)] = (
        "en",
        "zh",
        "hi",
        "fa",
        "sw",
    )
    """Codes of the languages to ask in."""
    native_languages: dict[str, LanguageCode] = {}
    """A country's own language, if not its commonest official one. Also declares a region."""
    texts: dict[LanguageCode, File] = {}
    """A language's instructions and country names, laid over the bundled ones."""
    tasks: dict[Annotated[str, Field(min_length=1)], Task] = Field(default_factory=_released_tasks)
    """Tasks by name. By default the paper's four, from the released files."""
    translation: Translation = Translation()
    """Translation of what exists only in English."""
    seed: int = 0
    """Seeds the sample of items and the choice of examples."""
    appendix_models: tuple[ModelName, ...] = ()
    """Models that the paper's layout shows in Table 8 instead of Table 2."""

    @model_validator(mode="before")
    @classmethod
    def _hand_down_design(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not isinstance(given.get("models"), list | tuple):
            return given
        shared = {key: value for key, value in given.items() if key in Design.model_fields}
        entries = [{"model": run} if isinstance(run, str) else run for run in given["models"]]
        runs = [{**shared, **run} if isinstance(run, Mapping) else run for run in entries]
        return {**given, "models": runs}

    @model_validator(mode="after")
    def _runs_name_what_exists(self) -> Self:
        if not self.tasks:
            raise ValueError("`tasks` is empty. Leave it out to get the paper's four.")
        for run in self.models:
            for key, known in (("tasks", self.tasks), ("languages", self.languages)):
                for name in getattr(run, key) or ():
                    if name not in known:
                        hint = suggest(name, known)
                        raise ValueError(f"{run.model}: `probes.{key}` has no '{name}'. {hint}")
        return self

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys(run.model for run in self.models))

    @property
    def widest_limit(self) -> int | None:
        limits = [run.limit or 0 for run in self.models]
        return max(limits) if all(limits) else None

    def shards_of(self, model: str) -> int:
        return max(run.shards for run in self.runs(model))

    def runs(self, model: str) -> list[Run]:
        return [run for run in self.models if run.model == model]

    def faults(self, specs: Mapping[str, ModelSpec]) -> Iterator[str]:
        """Entries of `models` that ask what their kind of model cannot do."""
        for index, run in enumerate(self.models):
            if run.model in specs and (fault := run.fault(specs[run.model].kind)):
                yield f"probes.models.{index}: {fault}"
