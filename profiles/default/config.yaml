# Snakemake reads this profile unless --workflow-profile names another.

# Redo the jobs that a crash interrupted. What they finished is in store/.
rerun-incomplete: true
# Judge files up to this size by their content, so that a copy or a touch reruns nothing.
max-checksum-file-size: 2GB
