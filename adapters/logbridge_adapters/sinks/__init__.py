"""Experiment trackers, written to."""
