"""Finds the loop statements in C, C++ and Fortran source text."""
