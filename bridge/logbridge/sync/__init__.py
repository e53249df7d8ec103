"""Find a run in a tracker, and send what it lacks."""
