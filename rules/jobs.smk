# What all rules that call a step have in common. This file is included after them.

from crossnorm.workflow import ROOT
from crossnorm.workflow.environment import job_command
from crossnorm.workflow.hooks import after_run, before_run
from crossnorm.workflow.rules import complete_rules, list_pending_calls

RUN = job_command(conda=CONDA)


rule any_step:
    """Not a target: the command and the environment of the other rules."""
    log:
        f"{OUT}/logs/any_step.log",
    conda:
        str(ROOT / "envs/jobs.yaml")
    shell:
        RUN


complete_rules(workflow, rules.any_step.rule, LAYOUT)
list_pending_calls(workflow)


onstart:
    before_run(workflow, logger, OUT, [*rules.build_report.input, *rules.record_provenance.input])


onsuccess:
    after_run(workflow, logger, OUT)
