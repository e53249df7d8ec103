"""Experiment trackers, read as sources."""
