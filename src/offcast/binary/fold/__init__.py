"""Folds the copies that a compiler made of a loop back into the source loop."""
