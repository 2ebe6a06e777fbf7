"""Finds what a loop carries from one iteration to the next in registers and scalar slots."""
