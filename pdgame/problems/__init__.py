"""What `optimization` and `sampling` work on: one objective that all variables share."""
