"""Games in YAML and JSON, with a module for each key."""
