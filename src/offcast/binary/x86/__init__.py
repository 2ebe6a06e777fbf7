"""Everything in `binary` that knows the x86-64 instruction set."""
