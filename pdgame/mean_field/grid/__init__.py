"""Mean-field problems on a grid."""
