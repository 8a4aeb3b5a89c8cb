"""Reading a table of which objects are in which photos."""

import csv
import math
from pathlib import Path, PurePosixPath

from pixlog.photos.overlay import photos_in
from pixlog.saving import is_same_file
from pixlog.terminal.messages import notice
from solver.language.csv_columns import Sheet
from solver.language.printing import first_few
from vision import Truth
from vision.names import name_key

_CORNERS = ("x0", "y0", "x1", "y1")


def labelled_photos(scenes: Path, truth_file: Path) -> dict[Path, list[Truth]]:
    """The folder's photos with their objects. One that the table does not name has none."""
    photos: dict[Path, list[Truth]] = {photo: [] for photo in photos_in(scenes)}
    by_key = {name_key(photo.name): photo for photo in photos}
    rows = read_truth(truth_file)
    missing = []
    for image, truths in rows.items():
        photo, listed = scenes / image, by_key.get(name_key(PurePosixPath(image).name))
        # Where the system ignores letter case, a listed photo also opens under other spellings.
        if listed and photo not in photos and (not photo.is_file() or is_same_file(photo, listed)):
            photo = listed
        if photo in photos or photo.is_file():
            photos.setdefault(photo, []).extend(truths)
        else:
            missing.append(image)
    if not photos or len(missing) == len(rows) > 0:
        raise ValueError(f"{scenes} holds none of the photos that {truth_file} names")
    if missing:
        notice(f"Left out, since they are not in {scenes}: {first_few(missing)}.")
    return photos


def read_truth(path: Path) -> dict[str, list[Truth]]:
    """Each named photo's objects. A row with no object says that its photo has none."""
    try:
        return _truths_in(Sheet(path.read_text(encoding="utf-8-sig"), None))
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _truths_in(sheet: Sheet) -> dict[str, list[Truth]]:
    columns = {column[0].casefold(): column[1:] for column in sheet.columns}
    wanted = ["image", "object", *(_CORNERS if columns.keys() & set(_CORNERS) else ())]
    if missing := [name for name in wanted if name not in columns]:
        raise ValueError(
            f"there is no column {missing[0]!r}; the header is image,object,x0,y0,x1,y1"
        )
    truths: dict[str, list[Truth]] = {}
    rows = zip(*(columns[name] for name in wanted), strict=True)
    for number, (image, name, *corners) in enumerate(rows, 1):
        try:
            if not image:
                raise ValueError("it names no image")
            box = _box(corners) if any(corners) else None
            if box and not name:
                raise ValueError("it has a box but no object")
        except ValueError as error:
            raise ValueError(f"line {sheet.line_of(number)}: {error}") from None
        truths.setdefault(image.replace("\\", "/"), []).extend([Truth(name, box)] if name else [])
    return truths


def _box(cells: list[str]) -> tuple[float, float, float, float]:
    try:
        left, top, right, bottom = (float(cell.replace(",", ".")) for cell in cells)
        if not math.isfinite(left + top + right + bottom):
            raise ValueError
    except ValueError:
        raise ValueError(
            f"a box is four numbers or four empty cells, not {', '.join(cells)}"
        ) from None
    if right <= left or bottom <= top:
        raise ValueError("x1 and y1 must be greater than x0 and y0; they are corners, not sizes")
    return left, top, right, bottom
