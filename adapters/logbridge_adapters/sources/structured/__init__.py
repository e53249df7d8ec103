"""JSON, JSON Lines and tables."""
