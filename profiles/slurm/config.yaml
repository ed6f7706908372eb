# snakemake --workflow-profile profiles/slurm
executor: slurm
jobs: 50

# Describe your cluster here. Each rule states its own memory, time and GPUs.
default-resources:
  use_gpus: 1  # 0 if it has none
  # slurm_account: my_account
  # slurm_partition: cpu
  # gpu_partition: gpu  # for the jobs that need a GPU
  # gpu_type: a100

# The second try gets twice the memory and time, and the third three times.
retries: 2
keep-going: true
# sacct misses cancelled jobs, and sees none on a cluster without accounting.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# A network file system can take this long to show a finished job's files.
latency-wait: 60
# Trivial rules run on the login node.
local-cores: 2

rerun-incomplete: true
max-checksum-file-size: 2GB
