"""Figures as people read them."""


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return (
        f"{rounded:,.0f}"
        if rounded >= 100
        else f"{rounded:.1f}"
        if rounded >= 10
        else f"{rounded:.2f}"
    )


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= 0.9995 * size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds / 1e-6)} us"


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"
