"""Decides what to offload, and how far the answer can be trusted."""
