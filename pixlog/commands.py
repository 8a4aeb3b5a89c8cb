"""The commands and their options. Each imports its work late, so that help is quick."""

from pathlib import Path
from typing import Annotated

import typer

from pixlog.terminal.messages import BAD_INPUT, UNFINISHED

app = typer.Typer(
    help="Constraints that see: solve models, recall pictures and find objects in photos.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


_Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="An argument for the file's model(...)."),
]
_Timeout = Annotated[
    float | None, typer.Option(metavar="S", min=0, help="Give up after S seconds.")
]
_AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
_Database = Annotated[Path, typer.Option("--db", metavar="FILE", help="The index.")]
_Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A file made by pixlog teach.")]
_DrawingFolder = Annotated[
    Path | None, typer.Option("--draw", metavar="DIR", help="Draw the outlines into this folder.")
]


@app.command()
def demo() -> None:
    """Recall half-hidden letters, then search photos of piled parts."""
    from pixlog.demo.letters import recall_letters
    from pixlog.demo.parts import search_parts

    agreed = recall_letters()
    search_parts()
    if not agreed:
        raise typer.Exit(UNFINISHED)


@app.command(epilog="Example: pixlog recall letters/ torn.png --trace -o whole.png")
def recall(
    stored: Annotated[Path, typer.Argument(metavar="STORED", help="A folder of pictures.")],
    cue: Annotated[
        Path, typer.Argument(metavar="CUE", help="A picture; its transparent pixels are unknown.")
    ],
    mask: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A picture that is white where the cue is unknown."),
    ] = None,
    scheme: Annotated[
        str, typer.Option(metavar="S", help="exact, paper, or a .json file of pixel tuples.")
    ] = "exact",
    backend: Annotated[
        str, typer.Option(metavar="B", help="native, cpsat, dfs or python-constraint.")
    ] = "native",
    tolerance: Annotated[
        int, typer.Option(metavar="N", min=0, help="Known pixels that may be wrong.")
    ] = 0,
    trace: Annotated[bool, typer.Option("--trace", help="Show the paper's rounds.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PNG", help="Save the result; unknown is clear."),
    ] = None,
    as_json: _AsJson = False,
) -> None:
    """Find the stored pictures that fit a cue, and fill it in."""
    from pixlog.pictures.recall import run_recall

    run_recall(
        stored,
        cue,
        mask,
        scheme,
        backend.lower(),
        output,
        tolerance=tolerance,
        trace=trace,
        as_json=as_json,
    )


@app.command(epilog="Example: pixlog complete torn.png --like tiles.png -o whole.png")
def complete(
    picture: Annotated[
        Path, typer.Argument(metavar="PICTURE", help="Its transparent pixels are unknown.")
    ],
    examples: Annotated[
        list[Path], typer.Option("--like", metavar="EXAMPLE", help="Pixel art; repeat it for more.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PNG", help="The result.")],
    mask: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A picture that is white where PICTURE is unknown."),
    ] = None,
    window: Annotated[int, typer.Option(metavar="N", min=1, help="The side of a window.")] = 3,
    seed: Annotated[int, typer.Option(metavar="N", help="Another gives another result.")] = 0,
    timeout: _Timeout = None,
) -> None:
    """Fill a picture's holes with patterns from examples."""
    from pixlog.pictures.complete import run_complete

    if not run_complete(picture, examples, mask, output, window=window, seed=seed, timeout=timeout):
        raise typer.Exit(UNFINISHED)


@app.command(epilog="Example: pixlog solve examples/queens.py --param n=10 --count")
def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An XCSP3 file or a Python model.")],
    backend: Annotated[
        str | None,
        typer.Option(metavar="B", help="auto (default), native, cpsat, dfs or python-constraint."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Print every answer.")] = False,
    count: Annotated[bool, typer.Option("--count", help="Print the number of answers.")] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Print up to N answers.")
    ] = None,
    parameters: _Parameters = None,
    timeout: _Timeout = None,
    as_json: _AsJson = False,
) -> None:
    """Find an answer to a model, or the best one."""
    from pixlog.models.solve import run_solve

    if every + count + (limit is not None) > 1:
        raise ValueError("choose one of --all, --count and --limit")
    most = None if every else limit or 1
    if not run_solve(
        file, backend, parameters or [], timeout, limit=most, count=count, as_json=as_json
    ):
        raise typer.Exit(UNFINISHED)


@app.command(epilog="Example: pixlog compare examples/queens.py --param n=6..9 --count")
def compare(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="XCSP3 files or Python models.")
    ],
    backends: Annotated[
        list[str] | None,
        typer.Option(
            "--backend", metavar="B[:OPTION=VALUE]", help="Repeat it; all but auto by default."
        ),
    ] = None,
    parameters: _Parameters = None,
    count: Annotated[bool, typer.Option("--count", help="Count all the answers.")] = False,
    timeout: Annotated[float, typer.Option(metavar="S", min=0, help="Seconds for each run.")] = 10,
    as_json: _AsJson = False,
    as_csv: _AsCsv = False,
) -> None:
    """Run models on several backends, and check that they agree."""
    from pixlog.models.compare import run_compare

    if as_json and as_csv:
        raise ValueError("choose one of --json and --csv")
    form = "json" if as_json else "csv" if as_csv else "tables"
    if not run_compare(files, backends or [], parameters or [], timeout, count=count, form=form):
        raise typer.Exit(UNFINISHED)


@app.command(epilog="Example: pixlog teach parts/ -o parts.model --draw learned/")
def teach(
    examples: Annotated[
        Path, typer.Argument(metavar="EXAMPLES", help="A folder of photos for each object.")
    ],
    model: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to save.")
    ],
    method: Annotated[
        str | None, typer.Option(metavar="M", help="outline (default) or hu.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="MIN MAX", help="The sizes to seek; 0.7 1.4 by default."),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Extend the model.")] = False,
    draw: _DrawingFolder = None,
    radius: Annotated[
        float | None, typer.Option(metavar="R", help="hu: a window's, in pixels.")
    ] = None,
    threshold: Annotated[
        str | None, typer.Option(metavar="T", help="hu: otsu (default) or min-error.")
    ] = None,
    parts: Annotated[
        list[str] | None,
        typer.Option("--part", metavar="NAME=X,Y", help="hu: a part, in the object's first photo."),
    ] = None,
) -> None:
    """Learn objects from photos of each one alone."""
    from pixlog.photos.teach import chosen_parts, run_teach

    options = {
        "method": method and method.lower(),
        "scale": scale,
        "radius": radius,
        "threshold": threshold and threshold.lower(),
        "parts": parts and chosen_parts(parts),
    }
    given = {name: value for name, value in options.items() if value is not None}
    run_teach(examples, model, given, add=add, draw=draw)


@app.command(epilog="Example: pixlog detect parts.model tray.jpg --draw found/")
def detect(
    model: _Model,
    photos: Annotated[
        list[Path], typer.Argument(metavar="PHOTO", help="Photos, or folders of them.")
    ],
    draw: _DrawingFolder = None,
    as_json: _AsJson = False,
) -> None:
    """Find the taught objects in photos."""
    from pixlog.photos.detect import run_detect

    if not run_detect(model, photos, draw, as_json=as_json):
        raise typer.Exit(BAD_INPUT)


@app.command(epilog="Example: pixlog evaluate parts.model scenes/ truth.csv")
def evaluate(
    model: _Model,
    scenes: Annotated[Path, typer.Argument(metavar="SCENES", help="A folder of photos.")],
    truth: Annotated[Path, typer.Argument(metavar="TRUTH.csv", help="image,object,x0,y0,x1,y1.")],
    as_json: _AsJson = False,
) -> None:
    """Measure a model on photos whose objects are known."""
    from pixlog.photos.evaluate import run_evaluate

    if not run_evaluate(model, scenes, truth, as_json=as_json):
        raise typer.Exit(BAD_INPUT)


@app.command(epilog="Example: pixlog index parts.model photos/")
def index(
    model: _Model,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, in any subfolders.")],
    database: _Database = Path("photos.db"),
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Processes; one a core by default.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the photos of an empty or unreadable folder.")
    ] = False,
) -> None:
    """Analyse a folder's new and changed photos, for queries."""
    from pixlog.photos.index import run_index

    if not run_index(model, folder, database, jobs, prune=prune):
        raise typer.Exit(UNFINISHED)


@app.command(epilog="Example: pixlog query 'bolt=1 & washer=0' --html found.html")
def query(
    expression: Annotated[
        str, typer.Argument(metavar="EXPRESSION", help="Such as 'count(nut)>=2 | only bolt'.")
    ],
    database: _Database = Path("photos.db"),
    count: Annotated[bool, typer.Option("--count", help="Print the number of photos.")] = False,
    as_json: _AsJson = False,
    as_csv: _AsCsv = False,
    page: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Save a gallery.")
    ] = None,
) -> None:
    """List the indexed photos that match, the best first."""
    from pixlog.photos.query import run_query

    options = {"count": count, "json": as_json, "csv": as_csv, "html": page}
    forms = [form for form, chosen in options.items() if chosen]
    if len(forms) > 1:
        raise ValueError("choose one of --count, --json, --csv and --html")
    run_query(expression, database, forms[0] if forms else "table", page)


def run_command(arguments: list[str] | None) -> int:
    try:
        return app(arguments, prog_name="pixlog", standalone_mode=False) or 0
    except typer.TyperException as error:
        mistake = error.format_message()
        command = getattr(getattr(error, "ctx", None), "command_path", "pixlog")
        stop = "" if mistake.endswith((".", "?", "?)")) else "."
        raise ValueError(f"{mistake}{stop} See {command} --help.") from None
