"""Where each slot goes in the order of the diagrams' variables."""

from verij.program.expressions import Expr, Slot, postorder, slots_of
from verij.program.graph import Assign, Branch, Choose, Program
from verij.program.operators import INT, LONG
from verij.space import Ranges
from verij.symbolic.arrangement import arranged

_NUDGE = 1e-7
_WIDE = 2**9  # values from here on cost too much unless interacting slots have their bits interleaved
_LOCAL_BITS = 9

BitKey = tuple[float, int, float]


class Order:
    def __init__(self, step: Program, ranges: Ranges, interleaved: frozenset[Slot]) -> None:
        """The `interleaved` slots are treated as wide ones, whatever their ranges."""
        self._ranges, self._interleaved = ranges, interleaved
        self._positions: dict[Slot, float] = {slot: index for index, slot in enumerate(arranged(step))}
        self._groups: dict[Slot, tuple[float, bool]] = {}  # where its interleaved bits go, and whether all of them do
        self._raised = 0.0  # keeps raised slots apart
        self.admit(step)

    def key(self, slot: Slot, bit: int, is_sign: bool) -> BitKey:
        """Bits go in the order of their keys: within a slot, the most significant first."""
        start, is_interleaved = self._groups[slot]
        if is_interleaved or (bit >= _LOCAL_BITS and not is_sign):
            return start - _NUDGE / 2, -bit, self._positions[slot]
        return self._positions[slot], -bit, 0

    def put_on_top(self, slot: Slot) -> None:
        self._positions[slot] = position = min(self._positions.values(), default=0) - 1
        self._groups[slot] = position, False

    def admit(self, program: Program) -> None:
        """Finds places for a program's temporaries, beside the slots that they come from or go to."""
        positions, fixed = self._positions, set(self._groups)
        copied_to: dict[Expr, Slot] = {}
        for node in reversed(program.nodes):
            for slot, value in node.values.items() if isinstance(node, Assign) else ():
                if isinstance(value, Slot) and (target := slot if slot in positions else copied_to.get(slot)):
                    copied_to[value] = target
        sources: dict[Slot, list[Expr]] = {}
        for node in program.nodes:
            for slot, value in node.values.items() if isinstance(node, Assign) else ():
                sources.setdefault(slot, []).append(value)
            if isinstance(node, Choose):
                sources[node.slot] = [node.low, node.high, node.possible]
        users = _users(program)
        for slot, values in sources.items():
            if slot in positions:
                continue
            inputs = [positions[each] for each in slots_of(*values) if each in positions]
            outputs = [positions[each] for each in users.get(slot, ()) if each in positions]
            if slot in copied_to:
                anchor = positions[copied_to[slot]] - 0.5
            elif inputs and slot.name != "choice":
                anchor = max(inputs)
            else:
                anchor = min(outputs or inputs or [0]) - 0.5
            positions[slot] = anchor + _NUDGE * (1 + len(positions) % 100_000)
        self._raise_selectors(program, fixed)
        self._group(program)

    def _raise_selectors(self, program: Program, fixed: set[Slot]) -> None:
        """An index goes before what it selects from: below it, a diagram would have to remember all the elements."""
        positions = self._positions
        for expr in postorder(expr for node in program.nodes for expr in node.reads()):
            selector = expr.args[0].few_slots if expr.op == "case" else None
            if selector and len(selector) <= 2 and len(options := slots_of(*expr.args[1:]) - selector) > 2:
                first = min(positions[each] for each in options)
                for slot in sorted(selector - fixed, key=positions.__getitem__, reverse=True):
                    if positions[slot] > first:
                        positions[slot] = first = first - _NUDGE / 4 - self._raised
                        self._raised += _NUDGE / 1000

    def _group(self, program: Program) -> None:
        """Slots that meet in arithmetic or comparisons form a group."""
        leaders: dict[Expr, Expr] = {}

        def leader(expr: Expr) -> Expr:
            while (above := leaders.get(expr, expr)) is not expr:
                leaders[expr] = expr = leaders.get(above, above)
            return expr

        def unite(*exprs: Expr) -> None:
            numbers = [leader(each) for each in exprs if each.sort in (INT, LONG) and not each.is_const]
            leaders.update(dict.fromkeys(numbers[1:], numbers[0]) if numbers else {})

        for expr in postorder(expr for node in program.nodes for expr in node.reads()):
            unite(expr, *(expr.args[1:] if expr.op == "case" else expr.args))
        for node in program.nodes:
            for pair in node.values.items() if isinstance(node, Assign) else ():
                unite(*pair)
            if isinstance(node, Choose):
                unite(node.slot, node.low, node.high)
        groups: dict[Expr, list[Slot]] = {}
        for slot in program.index:
            groups.setdefault(leader(slot), []).append(slot)
        for slots in groups.values():
            wide = [slot for slot in slots if max(map(abs, self._ranges.get(slot.family, (0,)))) >= _WIDE]
            known = next((self._groups[slot] for slot in slots if slot in self._groups), None)
            start = known[0] if known else min(self._positions[slot] for slot in slots)
            for slot in slots:
                self._groups.setdefault(slot, (start, slot in wide or slot in self._interleaved))


def _users(program: Program) -> dict[Slot, list[Slot]]:
    """For each slot, those that are assigned from it or right after a branch on it."""
    users: dict[Slot, list[Slot]] = {}
    ahead: list[list[Slot]] = [[] for _ in program.nodes]
    for index, node in reversed(list(enumerate(program.nodes))):
        own = [slot for slot in node.values if slot in program.state_index] if isinstance(node, Assign) else []
        ahead[index] = own or [slot for successor in node.next for slot in ahead[successor][:2]][:8]
        if isinstance(node, Assign):
            for slot, value in node.values.items():
                for source in slots_of(value):
                    users.setdefault(source, []).append(slot)
        elif isinstance(node, Branch):
            for source in slots_of(node.selector):
                users.setdefault(source, []).extend(ahead[index])
    return users
