"""Tables over two variables that are bits, where REMOVE and assignment fold into a few words."""

from solver.native.kernels.domains import keep_bits
from solver.native.kernels.jit import kernel
from solver.native.kernels.state import BY_ARC, State
from solver.native.kernels.words import count_ones, lowest_bit, without_lowest


@kernel
def propagate_arcs(state: State, number: int) -> bool:
    """Narrow a variable's neighbours; return False if one has no value left."""
    variable, bits = state.variables[number], state.cells[number]
    size = count_ones(bits)
    stop = variable.arc_stop if size == 1 else variable.arc_middle
    state.counters.work += (stop - variable.arc_start) * size
    for position in range(variable.arc_start, stop):
        arc = state.arcs[position]
        if size > arc.most_conflicts:
            continue
        offered, untried = state.cells[arc.other], without_lowest(bits)
        unsupported = offered & ~state.supports[arc.supports_at + lowest_bit(bits)]
        while untried != 0:
            unsupported &= ~state.supports[arc.supports_at + lowest_bit(untried)]
            untried = without_lowest(untried)
        if unsupported != 0:
            state.counters.cause_kind, state.counters.cause = BY_ARC, position
            if unsupported == offered:
                state.counters.emptied = arc.other
                return False
            keep_bits(state, arc.other, offered ^ unsupported)
    return True
