"""A result as text, JSON or CSV."""
