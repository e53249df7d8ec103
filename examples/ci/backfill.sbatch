#!/bin/bash
#SBATCH --job-name=backfill
#SBATCH --array=1-8

# sbatch backfill.sbatch /data/experiments
# Each task takes its own share of the runs. Submitting it again does only what is left.
export LOGBRIDGE_TO="${LOGBRIDGE_TO:-mlflow}"
logbridge import "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --report "backfill-$SLURM_ARRAY_TASK_ID.json"
