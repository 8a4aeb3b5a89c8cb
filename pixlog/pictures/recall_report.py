"""What `pixlog recall` shows."""

from collections.abc import Sequence

from rich.console import Console

from pixlog.pictures.drawing import Easel, Panel
from pixlog.pictures.inputs import RecallInputs
from solver.association import Recall, Round
from solver.language.printing import first_few
from solver.plain_text import printable
from vision.arrays import Mask

_MOST_DRAWN = 8


def print_recall(
    console: Console,
    inputs: RecallInputs,
    result: Recall,
    rounds: Sequence[Round],
    nearest: Recall | None,
) -> None:
    easel = Easel(console, inputs.labelling, inputs.stored.values())
    names = list(map(str, result.names))
    if rounds:
        easel.print([_round_panel(number, step) for number, step in enumerate(rounds)])
        console.print(_how_the_loop_ended(rounds[-1], result), end="\n\n")

    panels = [Panel("Cue", inputs.cue, inputs.known, _known(inputs.known))]
    if names:
        panels.append(Panel("Result", result.image, result.known, _known(result.known)))
    if nearest is not None:
        name = str(nearest.names[0])
        differing = inputs.known & (inputs.stored[name] != inputs.cue)
        panels.append(Panel(f"Nearest: {name}", inputs.stored[name]))
        panels.append(Panel("Differences", inputs.stored[name], marked=differing))
    easel.print(panels)
    if names:
        drawn = names[:_MOST_DRAWN]
        console.print("Candidates:" if drawn == names else f"The first {len(drawn)} candidates:")
        easel.print([Panel(name, inputs.stored[name]) for name in drawn])
    console.print(easel.legend, style="dim")
    if nearest is not None:
        tied = printable(first_few(list(map(str, nearest.names))))
        pixels = f"{nearest.mismatches:,} known pixel{'s' * (nearest.mismatches > 1)}"
        console.print(
            f"Nearest: {tied}, different in {pixels}, marked {easel.mark}.", soft_wrap=True
        )
    console.print(_verdict(names, len(inputs.stored)), style="bold", soft_wrap=True)


def _known(known: Mask) -> str:
    return f"{known.sum():,} of {known.size:,} known"


def _round_panel(number: int, step: Round) -> Panel:
    state = _known(step.known) if step.consistent else "contradiction"
    return Panel(f"Round {number}", step.image, step.known, f"n(R) = {step.rows:,}\n{state}")


def _how_the_loop_ended(last: Round, result: Recall) -> str:
    if not last.consistent:
        return "The loop left a pixel with no label."
    if not result.names:
        return "The loop found no contradiction, yet no stored picture fits."
    if short := int(result.known.sum() - last.known.sum()):
        return f"The loop stopped short; the stored pictures settle {short:,} more of the pixels."
    return "The loop reached the result."


def _verdict(names: Sequence[str], stored_count: int) -> str:
    if not names:
        return f"No stored picture fits the cue ({stored_count:,} tried)."
    verb = "fits" if len(names) == 1 else "fit"
    return f"{len(names):,} of {stored_count:,} stored {verb}: {printable(', '.join(names))}"
