"""Runs the program under the collectors, step by step, and stores what they find."""
