"""One HTML file with a run's progress curves, tables and overlays."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from cropguard.data.photo.reading import PhotoError, read_mask, read_photo
from cropguard.io.files import read_csv
from cropguard.io.pages import inline_photo, write_page
from cropguard.progress import parallel_map
from cropguard.segment import curves
from cropguard.segment.design import Design
from cropguard.segment.pictures import mask_file, overlay_file, small_overlay
from cropguard.segment.tables import AUDPC, AUDPC_MEANS, MEANS, PAGE, PLOTS, Row, Segmented
from cropguard.segment.trial_statistics import Statistics, in_order, key_of

# Overlays shrink as they grow in number, which holds a page of thousands to some tens of megabytes.
PIXELS_IN_ALL = 150_000_000
SMALLEST_SIDE, LARGEST_SIDE = 96, 372
MOST_EMBEDDED = 20_000
AT_ONCE = 200  # photos or rows. More are folded away, so that the browser lays out only what is opened.


def write_severity_page(
    result: Segmented, rows: Mapping[Path, Row], design: Design, found: Statistics
) -> None:
    folder, folders = result.folder, result.folders()
    side = min(LARGEST_SIDE, max(SMALLEST_SIDE, round((PIXELS_IN_ALL / len(rows)) ** 0.5)))

    def card(photo: Path) -> Row:
        row, picture = rows[photo], None
        file = overlay_file(folder, row["output_name"])
        if len(rows) <= MOST_EMBEDDED:
            with suppress(PhotoError):  # a photo that could not be read has none
                mask = read_mask(mask_file(folder, row["output_name"])).labels
                picture = inline_photo(small_overlay(read_photo(file, side), mask, side), side)
        link = quote(os.fsencode(file.relative_to(folder).as_posix()))
        return row | {"picture": picture, "link": link, "time": design.times.get(photo)}

    columns, sections = design.plot or design.by, defaultdict(list)
    for photo, shown in zip(rows, parallel_map(card, list(rows), "Writing the page"), strict=True):
        if columns and photo in design.places:
            heading = curves.title(columns, key_of(design.places[photo], columns))
        else:
            heading = f"Folder {folders[shown['output_name']]}"
        sections[heading].append(shown)
    names = [MEANS, AUDPC_MEANS, AUDPC, PLOTS] if found.plots or found.means else ["folders.csv"]
    write_page(
        folder / PAGE,
        "cropguard.segment",
        name=folder.name,
        photos=len(rows),
        measured=sum(severity is not None for severity in result.severity.values()),
        unplaced=len(rows) - len(design.places) if design.places else 0,
        design=design,
        chart=curves.chart(found, design),
        frame=curves,
        tables={name: read_csv(folder / name) for name in names if (folder / name).exists()},
        sections={
            heading: sorted(sections[heading], key=lambda it: in_order((), it["time"]))
            for heading in sorted(sections, key=lambda heading: in_order((heading,)))
        },
        at_once=AT_ONCE,
    )
