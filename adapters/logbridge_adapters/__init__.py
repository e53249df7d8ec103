"""The formats and trackers that ship with logbridge. Nothing here is public API."""
