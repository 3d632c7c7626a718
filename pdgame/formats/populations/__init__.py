"""Files of mean-field problems, and of populations to steer."""
