"""Which files there are, what format each has, and which belong together."""
