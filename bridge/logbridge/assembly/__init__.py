"""Events to runs: launches, repeats, restarts, names and the clock."""
