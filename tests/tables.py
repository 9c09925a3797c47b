"""Small files for the page and browser tests."""

import numpy as np


def birds(separator=",", decimal=".", names=("Heron", "Swift", "Wren")):
    """Three species that wing and mass separate, an ID, a useless column and 2 missing values."""
    rng = np.random.default_rng(0)
    lines = [["ring id", "species", "day", "wing (cm)", "mass (g)"]]
    for row in range(60):
        kind = row % 3
        wing, mass = rng.normal([(40, 900), (44, 300), (20, 320)][kind], (2, 45))
        sizes = [f"{size:.2f}".replace(".", decimal) for size in (wing, mass)]
        lines.append([str(row + 1), names[kind], str(rng.integers(1, 300)), *sizes])
    lines[5][3] = lines[9][4] = "NA"
    return "".join(separator.join(line) + "\n" for line in lines)


def geysers():
    """Two related measurements, and no classes."""
    rng = np.random.default_rng(1)
    lengths = np.r_[rng.normal(2, 0.25, 30), rng.normal(4.3, 0.35, 30)]
    waits = 33 + 11 * lengths + rng.normal(0, 4, 60)
    return "length,wait\n" + "".join(
        f"{a:.2f},{b:.1f}\n" for a, b in zip(lengths, waits, strict=True)
    )


HOSTILE_COLUMNS = [
    "**mass** [g](x) $a$ %{x}",
    '<img src=x onerror="window.hacked=1">',
    "R&D \\N a\\",
]
HOSTILE_CLASSES = ["<=50K", "=1+1", "$5 to $9 :smile: <b>\\"]


def hostile():
    rng = np.random.default_rng(2)
    rows = [HOSTILE_COLUMNS]
    for row in range(45):
        x, y = rng.normal([(0, 0), (4, 0), (4, 4)][row % 3], 0.6).round(2)
        rows.append([str(x), str(y), HOSTILE_CLASSES[row % 3]])
    return "".join(
        ",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows
    )
