"""An example of a format (`ticks`) and a tracker (`shelf`) for logbridge."""
