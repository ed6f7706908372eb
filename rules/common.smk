# The checked config, and the names that the other rule files use.

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from crossnorm.workflow.record import PARTS, recorded, recorded_study
from crossnorm.workflow.resources import Site, weights_mb
from crossnorm.workflow.rules import Layout, checked_config, files, named, step

CONFIG = checked_config(config, submitted=not workflow.is_main_process)
CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
SITE = Site(workflow)
MODEL_THREADS, needs = SITE.model_threads, SITE.needs
# Each part's final outputs. The rule files add to it.
PUBLISHED = {name: [] for name in PARTS}

LAYOUT = Layout(CONFIG.study)
OUT = LAYOUT.root
work, tables = LAYOUT.work, LAYOUT.tables
labelled_pairs = LAYOUT.labelled_pairs
model = CONFIG.model


def part(name):
    """What the target of one part builds."""

    def outputs(wildcards):
        if not getattr(CONFIG, name):
            raise WorkflowError(f"The config has no `{name}` part, so there is nothing to build.")
        return [*PUBLISHED[name], f"{OUT}/{name}/provenance.json"]

    return outputs


def probe_replies(wildcards):
    """A model's prompts and replies, whether it is asked here or was asked elsewhere."""
    name = wildcards.model
    if name in PROBES.replies:
        made = rules.match_probe_replies.output
        return {key: expand(made[key], model=name) for key in ("prompts", "replies")}
    count = PROBES.shards_of(name)
    return {
        "prompts": expand(rules.write_probe_prompts.output.prompts, model=name),
        "replies": expand(
            rules.ask_probes.output.replies, model=name, shard=range(1, count + 1), shards=count
        ),
    }


def no_probed_model(wildcards):
    raise WorkflowError("`probes` has no `models` or `replies`. Build the target probe_prompts.")
