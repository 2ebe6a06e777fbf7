"""Turns raw counts and samples into a tree of source loops. It starts no process."""
