"""Plans instrumented copies of functions, which the probe library loads."""
