# A workflow for a repository that has logbridge's source in the folder `logbridge`, such as a
# submodule. To take the action from another repository, write `uses: OWNER/logbridge@REF`.
name: train
on: [push]

jobs:
  train:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - id: train
        shell: bash
        run: python train.py 2>&1 | tee train.log
      - if: always()
        uses: ./logbridge
        with:
          paths: train.log
          to: mlflow
          outcome: ${{ steps.train.outcome }}
        env:
          MLFLOW_TRACKING_URI: ${{ vars.MLFLOW_TRACKING_URI }}
          MLFLOW_TRACKING_TOKEN: ${{ secrets.MLFLOW_TRACKING_TOKEN }}
          LOGBRIDGE_EXPERIMENT: nightly
