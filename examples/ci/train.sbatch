#!/bin/bash
#SBATCH --job-name=train
#SBATCH --time=04:00:00

# The curve is live while the job runs. MLFLOW_TRACKING_URI names the server.
export LOGBRIDGE_TO="${LOGBRIDGE_TO:-mlflow}"
python -u train.py 2>&1 | logbridge import - --follow --ci-tags --name "train-$SLURM_JOB_ID"
exit "${PIPESTATUS[0]}"
