"""Diagnose a survey, and count the answers in each of its folders.

    python examples/diagnose_folder.py survey counts.csv [--model mine.ckpt]

`survey` holds one folder of photos for each field or plot. Only an `ok` answer counts as a diagnosis.
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

import cropguard


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("table", type=Path, help="a new CSV file")
    parser.add_argument("--model", default="ready")
    options = parser.parse_args()

    counts = defaultdict(Counter)
    for diagnosis in cropguard.load(options.model, severity=False).diagnose_all([options.photos]):
        answer = diagnosis.label if diagnosis.status == "ok" else f"({diagnosis.status})"
        counts[Path(diagnosis.path).parent][answer] += 1

    answers = sorted(set().union(*counts.values()))
    with options.table.open("x", newline="", encoding="utf-8-sig") as file:
        table = csv.writer(file)
        table.writerow(["folder", *answers])
        for folder, count in sorted(counts.items()):
            table.writerow([folder, *(count[answer] for answer in answers)])
    print(options.table.read_text(encoding="utf-8-sig"), end="")


if __name__ == "__main__":
    main()
