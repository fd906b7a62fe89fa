"""The right answers, from MPFR and from exact arithmetic."""
