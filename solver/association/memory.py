"""A store of images as the paper's consistent labelling problem (U, L, T, R)."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from solver import backends
from solver.association.images import MOST_CELLS, Image, Mask, checked_cue, checked_cues, stack
from solver.association.recall import Recall, Recaller
from solver.association.rounds import Round, paper_loop
from solver.association.schemes import SCHEMES, own_tuples, paper_tuples
from solver.encoding import encode_columns
from solver.facts import Facts
from solver.labels import Objects
from solver.language.nodes import Goal, Term, _
from solver.language.relations import Relation
from solver.language.variables import Var, cell_names
from solver.queries import Query, query

if TYPE_CHECKING:
    from solver.native.matcher import Matcher

MOST_SPURIOUS = 1_000_000
_LEAST_WIDE = 1024  # Pixels.


class Memory:
    """Named integer images of one shape, which it recalls from fragments.

    The scheme says which tuples of pixels constrain each other: "exact", "paper" (with the
    `figure` label and a `seed`) or a list of tuples of pixels.

    >>> memory = Memory({"bar": [[1, 1], [0, 0]], "post": [[1, 0], [1, 0]]})
    >>> result = memory.recall([[0, 1], [0, 0]], known=[[False, True], [False, False]])
    >>> result.names, result.image.tolist()
    (('bar',), [[1, 1], [0, 0]])
    """

    def __init__(
        self,
        images: Mapping[Any, ArrayLike],
        scheme: str | Iterable[Iterable[Any]] = "exact",
        *,
        figure: int | None = None,
        seed: int = 0,
    ) -> None:
        stacked = stack(images)
        self.names: tuple[Hashable, ...] = tuple(images)
        self.shape: tuple[int, ...] = stacked.shape[1:]
        self.dtype = stacked.dtype
        self.scheme = scheme if isinstance(scheme, str) else "own"
        rows = stacked.reshape(len(stacked), -1)
        rows = rows.view(np.uint8) if rows.dtype == bool else rows
        if isinstance(scheme, str) and scheme not in SCHEMES:
            raise ValueError(f"there is no scheme {scheme!r}; choose from {', '.join(SCHEMES)}")
        if figure is not None and self.scheme != "paper":
            raise ValueError("figure= belongs to the paper scheme; add scheme='paper'")

        self._rows = rows
        # The engine's time goes by the pixels, and that of counting mismatches by the images too.
        self._is_wide = rows.shape[1] >= max(_LEAST_WIDE, len(rows))
        self._scopes: Sequence[Sequence[int]]
        if self.scheme == "exact":
            self._scopes = [range(rows.shape[1] + 1)]
        elif isinstance(scheme, str):
            self._scopes = paper_tuples(rows, self.names, figure, seed)
        else:
            self._scopes = own_tuples(scheme, self.shape, len(rows))

    @cached_property
    def relations(self) -> tuple[Relation, ...]:
        """The paper's R: for each tuple, the labels that the stored images have on it."""
        if self.scheme == "exact":
            return (self._stored,)
        return tuple(
            Relation(f"tuple{number}", self._rows[:, scope])
            for number, scope in enumerate(self._scopes)
        )

    @cached_property
    def tuples(self) -> tuple[tuple[tuple[int, ...], ...], ...]:
        """The paper's T, with each pixel as its coordinates."""
        coordinates = list(np.ndindex(self.shape))
        return tuple(
            tuple(coordinates[unit] for unit in scope if unit < len(coordinates))
            for scope in self._scopes
        )

    @property
    def pixels(self) -> Image:
        """The paper's U: an array of variables, each over the labels stored at its pixel."""
        return np.array(self._units[:-1], object).reshape(self.shape)

    def __call__(self, name: Term, pixels: ArrayLike) -> Goal:
        """Holds when pixels, an array of variables, labels and `_`, is the image called name."""
        cells = np.asarray(pixels, object)
        if cells.shape != self.shape:
            raise ValueError(
                f"the pixels' shape is {cells.shape}, but the stored images' is {self.shape}"
            )
        # Labels and `_` are settled here at once, so that the query sees only the other pixels.
        terms = cells.ravel().tolist()
        given = [
            place
            for place, cell in enumerate(terms)
            if isinstance(cell, int | np.integer | np.bool_)
        ]
        others = sorted(
            {place for place, cell in enumerate(terms) if cell is not _}.difference(given)
        )
        fitting = np.flatnonzero(
            (self._rows[:, given] == [terms[place] for place in given]).all(axis=1)
        )
        relation = self._stored
        if len(others) < len(terms):
            names = [self.names[image] for image in fitting.tolist()]
            relation = _stored_relation(self._rows[fitting][:, others], names)
        return relation(*(terms[place] for place in others), name)

    def recall(
        self,
        cue: ArrayLike,
        known: ArrayLike | None = None,
        *,
        backend: str = "native",
        tolerance: int = 0,
    ) -> Recall:
        """The stored images that agree with the cue where known is True, and what they share.

        Each may contradict up to tolerance of those pixels.
        """
        labels, mask = checked_cue(cue, known, self.shape)
        if tolerance or (self._is_wide and backend == "native"):
            return self._match(labels, mask, _checked_tolerance(tolerance, backend))
        return self._recaller.recall(labels[np.newaxis], mask[np.newaxis], backend)[0]

    def recall_many(
        self,
        cues: ArrayLike,
        known: ArrayLike | None = None,
        *,
        backend: str = "native",
        tolerance: int = 0,
    ) -> list[Recall]:
        """A recall for each cue. known has a mask for each, or one for all."""
        labels, masks = checked_cues(cues, known, self.shape)
        if tolerance or (self._is_wide and backend == "native"):
            most = _checked_tolerance(tolerance, backend)
            return [self._match(*pair, most) for pair in zip(labels, masks, strict=True)]
        return self._recaller.recall(labels, masks, backend)

    def nearest(self, cue: ArrayLike, known: ArrayLike | None = None) -> Recall:
        """All the stored images that contradict the fewest known pixels, and what they share."""
        return self._match(*checked_cue(cue, known, self.shape), None)

    def _match(self, cue: Image, known: Mask, tolerance: int | None) -> Recall:
        images, fewest, labels, agreed = self._matcher.match(cue, known, tolerance)
        names = tuple(map(self.names.__getitem__, images))
        return Recall(names, labels.astype(self.dtype), agreed, fewest if names else 0)

    def rounds(self, cue: ArrayLike, known: ArrayLike | None = None) -> list[Round]:
        """The paper's loop on the scheme's relations, with no search. It may stop unfinished."""
        labels, mask = checked_cue(cue, known, self.shape)
        stored = [set(column.to_list()) for column in self._stored.facts.columns]
        return list(paper_loop(self._scopes, self.relations, stored, labels, mask, self.dtype))

    def query(self, cue: ArrayLike | None = None, known: ArrayLike | None = None) -> Query:
        """The scheme's constraints and the cue, over `pixels` and, if exact, the name."""
        if cue is None and known is None:
            return self._scheme_query
        labels, mask = checked_cue(cue, known, self.shape)  # type: ignore[arg-type]
        visible = Relation("cue", labels[mask][np.newaxis].astype(np.int64))
        return self._scheme_query.where(visible(*self.pixels[mask]))

    def spurious(self, limit: int | None = None) -> list[Image]:
        """The labellings that the scheme allows but nobody stored: all, or up to limit."""
        stored = {row[:-1] for row in self._stored}
        allowed = self._scheme_query.select(*self._units[:-1]).using("native")
        most = min(MOST_SPURIOUS, MOST_CELLS // len(allowed.variables))
        found: list[Image] = []
        with closing(allowed.batches()) as batches:
            for labels in chain.from_iterable(batch.array() for batch in batches):
                if limit is not None and len(found) >= limit:
                    break
                if tuple(labels.tolist()) not in stored:
                    found.append(labels.astype(self.dtype).reshape(self.shape))
                if limit is None and len(found) > most:
                    raise ValueError(
                        f"the scheme allows over {most:,} spurious labellings; ask for some of "
                        "them, as in spurious(limit=100)"
                    )
        return found

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Memory of {len(self):,} images of shape {self.shape}, {self.scheme} scheme>"

    @cached_property
    def _stored(self) -> Relation:
        return _stored_relation(self._rows, self.names)

    @cached_property
    def _units(self) -> list[Var]:
        names = chain(cell_names("pixel", self.shape), ["name"])
        return list(map(Var, names, self._stored.facts.columns))

    @cached_property
    def _scheme_query(self) -> Query:
        goals = (
            relation(*map(self._units.__getitem__, scope))
            for relation, scope in zip(self.relations, self._scopes, strict=True)
        )
        return query(*self._units[:-1], *goals)

    @cached_property
    def _matcher(self) -> "Matcher":
        from solver.native.matcher import Matcher

        return Matcher(self._rows)

    @cached_property
    def _recaller(self) -> Recaller:
        # Every stored image satisfies every scheme, so the scheme's relations would add nothing.
        return Recaller(query(self._stored(*self._units)).model(), self.shape, self.dtype)


def _checked_tolerance(tolerance: int, backend: str) -> int:
    backends.require_known(backend)
    if not isinstance(tolerance, int | np.integer) or tolerance < 0:
        raise ValueError(f"tolerance is a number of pixels, 0 or more, not {tolerance!r}")
    return int(tolerance)


def _stored_relation(rows: Image, names: Sequence[Hashable]) -> Relation:
    """A row for each image: its pixels, then its name."""
    if not names:
        return Relation("stored", Facts.empty(rows.shape[1] + 1))
    columns = chain(
        encode_columns(rows) if rows.size else (), [(Objects(names), np.arange(len(names)))]
    )
    return Relation("stored", Facts.from_columns(columns, (rows.shape[1] + 1, len(rows))))
