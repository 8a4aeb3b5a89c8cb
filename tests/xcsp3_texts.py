"""Pieces of XCSP3 files."""

FOUR = '<array id="x" size="[4]"> 0..3 </array>'
SIGNED = '<array id="x" size="[3]"> -4..-2 0 1 3 </array>'
GRID = '<array id="x" size="[2][3]"> 0..2 </array>'


def instance(variables, constraints, more=""):
    return (
        f'<instance format="XCSP3" type="CSP">\n<variables>{variables}</variables>\n'
        f"<constraints>\n{constraints}</constraints>{more}</instance>"
    )


def tag(name, attributes="", **parts):
    inner = "".join(
        f"<{part.rstrip('_')}> {text} </{part.rstrip('_')}>" for part, text in parts.items()
    )
    return f"<{name} {attributes}>{inner}</{name}>"
