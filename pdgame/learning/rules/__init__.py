"""The built-in learning rules. Each is a `Rule` whose learner is a kernel."""
