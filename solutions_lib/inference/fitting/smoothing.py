"""Rounding off a corner that moves with several parameters, as |x - a - b*z| does.

No one coordinate can be held at such a corner. So |u| becomes √(u² + w²), and the climb is repeated
as the width w shrinks.
"""

import sympy as sp

WIDTH = sp.Dummy("width", positive=True)


def rounded_off(formula: sp.Expr, corner: sp.Expr) -> sp.Expr:
    """The formula, smooth where ``corner`` is zero. It must be continuous there."""
    size = sp.sqrt(corner**2 + WIDTH**2)

    def per_corner(part: sp.Expr) -> sp.Expr | None:
        """The constant that ``part`` is a multiple of the corner by, if it is one."""
        ratio = sp.cancel(sp.together(part) / corner)
        return None if ratio.free_symbols >= corner.free_symbols else ratio

    def smooth(part: sp.Expr) -> sp.Expr:
        if isinstance(part, sp.Abs):
            ratio = per_corner(part.args[0])
            return part if ratio is None else abs(ratio) * size
        if len(part.args) != 2:
            return part
        if isinstance(part, sp.Piecewise):
            (first, test), (second, _) = part.args
            is_order = isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge)
            side = per_corner(test.gts - test.lts) if is_order else None
        else:
            first, second = part.args
            side = per_corner(first - second if isinstance(part, sp.Max) else second - first)
        if side is None or (gap := per_corner(first - second)) is None:
            return part
        return (first + second + gap * sp.sign(side) * size) / 2

    return formula.replace(
        lambda part: isinstance(part, sp.Abs | sp.Piecewise | sp.Min | sp.Max), smooth
    )
