"""Product distributions that approximate the target."""
