"""Typed records, and the project directory that stores them."""
