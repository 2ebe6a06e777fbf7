"""Everything in `rewrite` that knows the x86-64 instruction set."""
