"""Measures everything in docs/performance.md, and writes that page and its plots.

    python tools/report [--reuse]

The readings are kept in build/report.json. With --reuse, only the missing ones are taken.
"""

import json
import sys
from multiprocessing import Pool
from pathlib import Path

import host_speed
import page
import plots
import runs

ROOT = Path(__file__).parents[2]
READINGS = ROOT / "build" / "report.json"


def main() -> None:
    reuse = "--reuse" in sys.argv and READINGS.exists()
    readings = json.loads(READINGS.read_text()) if reuse else {}
    missing = [name for name in runs.RUNS if name not in readings]
    with Pool() as pool:
        for name, reading in pool.imap_unordered(runs.measure, missing):
            print(name, flush=True)
            readings[name] = reading
            READINGS.write_text(json.dumps(readings))
    if "host" not in readings:
        readings["host"] = host_speed.measure(ROOT)
        READINGS.write_text(json.dumps(readings))
    plots.draw(readings, ROOT / "docs" / "plots")
    (ROOT / "docs" / "performance.md").write_text(page.render(readings))


if __name__ == "__main__":
    main()
