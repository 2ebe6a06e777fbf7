"""Draws predicted against measured kernel time. It needs matplotlib."""

from pathlib import Path

from matplotlib.figure import Figure

# Colours that readers with any kind of colour blindness can tell apart.
STYLES = {
    "tuning": ("#0072b2", "o"),
    "once-held-out": ("#e69f00", "s"),
    "held-out": ("#d55e00", "^"),
}
LIMITS_MS = 2e-3, 1e3


def draw(cards: dict[str, dict], path: Path) -> None:
    figure = Figure(figsize=(4.2 * len(cards), 4.2), dpi=110, layout="constrained")
    panels = figure.subplots(ncols=len(cards), squeeze=False, sharey=True)[0]
    for axes, (target, card) in zip(panels, cards.items(), strict=True):
        low, high = LIMITS_MS
        axes.fill_between(
            LIMITS_MS, (low / 2, high / 2), (2 * low, 2 * high), color="0.92", label="within 2x"
        )
        axes.plot(LIMITS_MS, LIMITS_MS, color="0.5", linewidth=0.8)
        rows = [row for row in card["programs"] if row["ratio"]]
        series = [("plain roofline", rows, "roofline_ratio", "0.55", "x")]
        series += [
            (name, [r for r in rows if r["set"] == name], "ratio", *STYLES[name])
            for name in card["summary"]
        ]
        for label, chosen, key, colour, marker in series:
            measured = [1e3 * row["measured"]["kernel_s"] for row in chosen]
            predicted = [ms * row[key] for ms, row in zip(measured, chosen, strict=True)]
            axes.scatter(
                measured, predicted, s=16, color=colour, marker=marker, label=label, linewidths=0.8
            )
        axes.set(xscale="log", yscale="log", xlim=(2e-2, high), ylim=LIMITS_MS)
        axes.set(title=target.upper(), xlabel="Measured kernel time, ms")
    panels[0].set_ylabel("Predicted, ms")
    panels[0].legend(frameon=False, fontsize=9)
    figure.savefig(path, metadata={"Software": None})
