"""MLflow runs: an `mlruns` folder, a SQLite database, and experiments on a server."""
