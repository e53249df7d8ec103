# The image must have logbridge installed. Set MLFLOW_TRACKING_URI and the credentials as CI/CD
# variables of the project.
train:
  variables:
    LOGBRIDGE_TO: mlflow
    LOGBRIDGE_EXPERIMENT: nightly
  script:
    - set -o pipefail
    - code=0; python train.py 2>&1 | tee train.log || code=$?
    - if [ "$code" = 0 ]; then status=finished; else status=failed; fi
    - logbridge import train.log --ci-tags --status "$status" --report report.json
    - exit "$code"
  artifacts:
    when: always
    paths: [train.log, report.json]
