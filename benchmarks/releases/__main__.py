"""Regenerates the figures of reports/releases.md: python -m benchmarks.releases [results] [speed]

It compares commits, so it needs the repository's history. `speed` needs ISOLET and
gas_drift in the folder that ARCHSIM_DATA names.
"""

import sys
from statistics import median

from benchmarks import sections
from benchmarks.releases import equal_results, speed
from benchmarks.releases.checkout import checked_out

REPORT = "releases.md"
RELEASE = "8913f45"
CORRECTED = "5d754fb"
"""The release with the corrections that CHANGELOG.md lists for splits, retraining and Lattice boards."""
SAME_DEFAULTS = "ddfaa45"
"""The last commit whose default commands train what the release's do."""


def results():
    with checked_out(CORRECTED) as before, checked_out("HEAD") as after:
        count, refused, figures, differing = equal_results.differences(before, after)
    listed = "; ".join(f"`{path}` in {results}" for path, results in differing.most_common()) or "none"
    columns = ["Against", "Configurations", "Refused", "Figures", "Fields that differ"]
    sections.replace(REPORT, "Results", sections.table(columns, [[CORRECTED, count, refused, f"{figures:,}", listed]]))


def commands():
    rows = []
    columns = ["Command", "Pairs", f"{RELEASE} (s)", f"{SAME_DEFAULTS} (s)", "Ratio", "Range of the ratios"]
    with checked_out(RELEASE) as before, checked_out(SAME_DEFAULTS) as after:
        for command, old_s, new_s, ratios in speed.timings(before, after):
            figures = (f"{figure:.2f}" for figure in (old_s, new_s, median(ratios)))
            rows.append([f"`{command}`", len(ratios), *figures, f"{min(ratios):.2f} to {max(ratios):.2f}"])
            print(rows[-1], flush=True)
            sections.replace(REPORT, "Speed", sections.table(columns, rows))


if __name__ == "__main__":
    parts = {"results": results, "speed": commands}
    for part in sys.argv[1:] or parts:
        parts[part]()
