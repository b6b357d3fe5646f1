"""severity.csv, and its summaries by folder and by group."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cropguard.io.files import read_csv, write_csv
from cropguard.segment.severity import Measurement, summarise

SEVERITY = "severity.csv"
COLUMNS = ("path", "severity", "status", "lesions", "leaf_pixels", "lesion_pixels", "lesion_areas", "error")
AREAS_LISTED = 200  # a spreadsheet's cell is finite

Summary = dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class Segmented:
    """A finished output folder. Photos go by their names in severity.csv."""

    folder: Path
    severity: dict[str, float | None]  # None without a leaf, or on error
    errors: dict[str, str]

    @classmethod
    def load(cls, folder: Path) -> "Segmented":
        rows = read_csv(folder / SEVERITY)
        return cls(
            folder,
            {row["path"]: float(row["severity"]) if row["severity"] else None for row in rows},
            {row["path"]: row["error"] for row in rows if row["error"]},
        )

    def by_folder(self) -> Summary:
        return self.by({name: str(PurePosixPath(name).parent) for name in self.severity})

    def by(self, group_of: Mapping[str, str]) -> Summary:
        groups = defaultdict(list)
        for name, group in group_of.items():
            groups[group].append(self.severity[name])
        return {group: summarise(groups[group]) for group in sorted(groups)}


def severity_row(name: str, outcome: Measurement | str) -> dict[str, object]:
    """`outcome` is a measurement, or the reason that there is none."""
    if isinstance(outcome, str):
        return {"path": name, "status": "error", "error": outcome}
    if outcome.severity is None:
        return {"path": name, "status": "no leaf found"}
    return {
        "path": name,
        "severity": round(outcome.severity, 3),
        "status": "ok",
        "lesions": outcome.lesions,
        "leaf_pixels": outcome.leaf_pixels,
        "lesion_pixels": outcome.lesion_pixels,
        "lesion_areas": " ".join(map(str, outcome.lesion_areas[:AREAS_LISTED])),
    }


def write_summary(path: Path, heading: str, summary: Summary) -> None:
    write_csv(path, (heading, *summarise([])), ({heading: name, **row} for name, row in summary.items()))
