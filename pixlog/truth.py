"""Reading a table of which objects are in which photos."""

import math
from pathlib import Path

from solver.language.csv_columns import open_sheet
from vision import Truth

_CORNERS = ("x0", "y0", "x1", "y1")


def read_truth(path: Path) -> dict[str, list[Truth]]:
    """Each named photo's objects. A row with no object says that its photo has none."""
    with open_sheet(path, None, "utf-8-sig") as sheet:
        columns = {column[0].casefold(): column[1:] for column in sheet.columns}
        wanted = ["image", "object", *(_CORNERS if columns.keys() & set(_CORNERS) else ())]
        if missing := [name for name in wanted if name not in columns]:
            raise ValueError(
                f"there is no column {missing[0]!r}; the header is image,object,x0,y0,x1,y1"
            )
        truths: dict[str, list[Truth]] = {}
        for number, (image, name, *corners) in enumerate(
            zip(*(columns[each] for each in wanted), strict=True), 1
        ):
            try:
                if not image:
                    raise ValueError("it names no image")
                box = _box(corners) if any(corners) else None
                if box and not name:
                    raise ValueError("it has a box but no object")
            except ValueError as error:
                raise ValueError(f"line {sheet.line_of(number)}: {error}") from None
            truths.setdefault(image.replace("\\", "/"), []).extend(
                [Truth(name, box)] if name else []
            )
        return truths


def _box(cells: list[str]) -> tuple[float, float, float, float]:
    try:
        left, top, right, bottom = (float(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        raise ValueError(
            f"a box is four numbers or four empty cells, not {', '.join(cells)}"
        ) from None
    if not (0 < right - left < math.inf and 0 < bottom - top < math.inf):
        raise ValueError("x1 and y1 must be greater than x0 and y0; they are corners, not sizes")
    return left, top, right, bottom
