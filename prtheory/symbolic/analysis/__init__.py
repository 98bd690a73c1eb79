"""What follows from a drift: fixed points, rates of escape, thresholds."""
