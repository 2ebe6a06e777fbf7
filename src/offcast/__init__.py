"""Offcast: a GPU offload advisor for unmodified programs."""
