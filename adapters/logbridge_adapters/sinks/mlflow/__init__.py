"""MLflow: a database, a file store or a server."""

from logbridge.sinks import Setting, Sink, Tracker


def _open(
    tracking_uri: str | None = None, experiment: str | None = None, no_bulk: bool = False
) -> Sink:
    from logbridge_adapters._mlflow_client import quiet_environment

    with quiet_environment():  # MLflow reads some settings as it is imported
        from logbridge_adapters.sinks.mlflow.sink import MlflowSink

    return MlflowSink(
        None if tracking_uri is None else str(tracking_uri), experiment, bulk=not no_bulk
    )


TRACKER = Tracker(
    name="mlflow",
    settings=[
        Setting(
            "tracking_uri",
            "The database, folder or server. [default: MLFLOW_TRACKING_URI, else ./mlflow.db]",
            "URI",
        ),
        Setting(
            "experiment",
            "A name or a template. [default: MLFLOW_EXPERIMENT_NAME or _ID, else Default]",
            "NAME",
            per_run=True,
        ),
        Setting("no_bulk", "Send every point through MLflow's client, even to a database."),
    ],
    open=_open,
)
