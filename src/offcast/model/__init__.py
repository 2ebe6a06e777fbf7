"""Pure functions: a workload and a device in, an estimate out."""
