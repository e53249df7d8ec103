"""What training jobs print."""
