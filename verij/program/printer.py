"""A step program as text, for tests and for debugging the compiler."""

from collections import Counter

from verij.program.expressions import Expr, Slot, postorder
from verij.program.graph import Assign, Branch, Choose, Fail, Node, Note, Outgrow, Program


def program_text(program: Program) -> str:
    return "\n".join(f"{index}: {_node_text(program, node)}" for index, node in enumerate(program.nodes))


def _node_text(program: Program, node: Node) -> str:
    order = postorder([*node.reads(), *(node.values if isinstance(node, Assign) else ())])
    uses = Counter(arg for expr in order for arg in expr.args)
    text: dict[Expr, str] = {}
    shared: list[str] = []
    for expr in order:
        if isinstance(expr, Slot):
            text[expr] = expr.name if expr in program.state_index else f"{expr.name}${program.index[expr]}"
        else:
            text[expr] = f"{expr.op}({', '.join(text[arg] for arg in expr.args)})" if expr.args else str(expr.value)
        if expr.args and uses[expr] > 1:
            shared.append(f"%{len(shared)} = {text[expr]}; ")
            text[expr] = f"%{len(shared) - 1}"
    match node:
        case Assign():
            body = ", ".join(f"{text[slot]} := {text[value]}" for slot, value in node.values.items())
        case Branch():
            body = f"branch {text[node.selector]} on {list(node.keys)}"
        case Choose():
            slot = f"{node.slot.name}${program.index[node.slot]}"
            body = f"{node.chooser.value} chooses {slot} in {text[node.low]}..{text[node.high]}"
        case Note():
            body = f"{node.kind} if {text[node.condition]}"
        case Fail():
            body = f"fail {node.exception} at {node.at}"
        case Outgrow():
            body = f"outgrow at {node.at}"
        case _:
            body = type(node).__name__.lower()
    return "".join(shared) + body + (f" -> {', '.join(map(str, node.next))}" if node.next else "")
