"""`--follow`: keep a tracker in step with logs that are still being written."""
