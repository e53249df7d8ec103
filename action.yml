name: logbridge
description: Import training logs into MLflow, TensorBoard or W&B, exactly once.

inputs:
  paths:
    description: Files, folders, globs or URLs, one on each line.
    required: true
  to:
    description: The trackers, separated by spaces (mlflow, tensorboard, wandb).
    required: true
  outcome:
    description: >-
      The training step's outcome (success, failure or cancelled). By default, the log decides.
    default: ""
  extras:
    description: Extras to install, separated by commas, such as wandb or postgres.
    default: ""
  python:
    description: The Python (3.11 or later) from which logbridge's own environment is made.
    default: python3

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.import.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install logbridge
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/logbridge"
        "$RUNNER_TEMP/logbridge/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"

    # Every other option comes from a LOGBRIDGE_* variable in the caller's `env`.
    - name: Import
      id: import
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        OUTCOME: ${{ inputs.outcome }}
        LOGBRIDGE_TO: ${{ inputs.to }}
      run: |
        case "$OUTCOME" in
          success) export LOGBRIDGE_STATUS=finished ;;
          failure) export LOGBRIDGE_STATUS=failed ;;
          cancelled) export LOGBRIDGE_STATUS=killed ;;
        esac
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        report="$RUNNER_TEMP/logbridge-report.json"
        echo "report=$report" >> "$GITHUB_OUTPUT"
        "$RUNNER_TEMP/logbridge/bin/logbridge" import --ci-tags --report "$report" -- "${paths[@]}"
