"""Images as constraints: pixels are variables, and n-tuples of pixels are relations."""

from solver.association.completion import complete
from solver.association.memory import Memory
from solver.association.recall import Recall
from solver.association.rounds import Round
from solver.association.schemes import SCHEMES

__all__ = ["SCHEMES", "Memory", "Recall", "Round", "complete"]
