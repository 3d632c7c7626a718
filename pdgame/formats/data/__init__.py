"""Files of observed choices and play."""
