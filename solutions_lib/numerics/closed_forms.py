"""Integrals and sums in closed form.

Most textbook integrands are sums of gamma, beta, Gaussian or t kernels, whose integrals are known.
Matching those first takes milliseconds where ``sympy.integrate`` takes seconds or never returns.
The kernels are those of DLMF 5.9.1, 5.12.1 and 5.12.3.
"""

import itertools

import sympy as sp

from ..formulas.functions import Phi
from .expressions import linear_root, roots_in
from .pieces import corners

MAX_LISTED_TERMS = 200
MAX_EXPANDED_POWER = 12
_Y = sp.Dummy("y", positive=True)


class Integrator:
    """Finds one closed form, and gathers the conditions under which it converges.

    With ``kernels_only`` it raises NotImplementedError where it would have to ask SymPy.
    """

    def __init__(self, kernels_only: bool = False):
        self.kernels_only = kernels_only
        self.conditions: list[sp.Basic] = []

    def sum(self, summand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        """The sum over the integers from ``low`` to ``high``."""
        if (high - low).is_Integer and high - low <= MAX_LISTED_TERMS:
            return sp.Add(*(summand.xreplace({x: low + i}) for i in range(high - low + 1)))
        if self.kernels_only:
            raise NotImplementedError
        special = [sp.floor(c) for c in corners(summand, x) or () if c.is_number]
        if (
            special
            and low.is_Integer
            and high == sp.oo
            and 0 <= max(special) - low < MAX_LISTED_TERMS
        ):
            # Terms with a formula of their own, such as that for x == 0, are taken one by one.
            last = max(special)
            return self.sum(summand, x, low, last) + self.sum(summand, x, last + 1, high)
        index = sp.Dummy("i", integer=True, nonnegative=True)
        if low.is_finite:
            summand, x, low, high = summand.xreplace({x: low + index}), index, sp.S.Zero, high - low
        result = sp.S.Zero
        for factor, kernel in _terms(summand, x):
            kernel = sp.powsimp(kernel, combine="base", force=True)
            # Any base will do for SymPy's series, as long as it is one symbol.
            powers = [f for f in sp.Mul.make_args(kernel) if f.as_base_exp()[1].has(x)]
            base = sp.Mul(*powers).xreplace({x: sp.S.One})
            if powers and sp.powsimp(sp.Mul(*powers) / base**x, force=True) == 1:
                kernel = kernel / sp.Mul(*powers) * _Y**x
            series = sp.summation(kernel, (x, low, high)).xreplace({_Y: base})
            result += factor * (self._first_branch(series) if high.is_infinite else _plain(series))
        return result

    def integral(self, integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        """The integral of a formula that is smooth from ``low`` to ``high``."""
        logs_in_exponent = any(e.has(sp.log(x)) for e in integrand.atoms(sp.exp))
        if (low, high) == (0, sp.oo) and logs_in_exponent:
            t = sp.Dummy("t", real=True)
            return self.integral(integrand.xreplace({x: sp.exp(t)}) * sp.exp(t), t, -sp.oo, sp.oo)
        cuts = []
        if low.is_infinite and high.is_infinite:
            if (gaussian := _gaussian(integrand, x, low, high)) is not None:
                return gaussian
            for growth in sorted(integrand.atoms(sp.exp), key=sp.default_sort_key):
                if (root := linear_root(sp.expand_mul(growth.args[0]), x)) is not None:
                    # Logistic and Gumbel densities are kernels in y = exp(a + b*x).
                    slope, y = growth.args[0].diff(x), sp.Dummy(positive=True)
                    in_y = integrand.xreplace({x: root + sp.log(y) / slope})
                    in_y = in_y.replace(sp.exp, lambda exponent: sp.exp(sp.expand(exponent)))
                    return self._piece(in_y / (abs(slope) * y), y, sp.S.Zero, sp.oo)
            cuts = roots_in(integrand.atoms(sp.Add), x)[:1] or [sp.S.Zero]
        pieces = itertools.pairwise([low, *cuts, high])
        return sp.Add(*(self._piece(integrand, x, *ends) for ends in pieces))

    def _piece(self, integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        """Move the range to (0, 1) or (0, ∞), and integrate term by term."""
        end = sp.oo if low.is_infinite or high.is_infinite else sp.S.One
        powers = sp.powsimp(sp.expand_power_base(integrand)).atoms(sp.Pow)
        is_power_law = not integrand.has(sp.exp) and all(
            p.base == x for p in powers if p.has(x) and not p.exp.is_Integer
        )
        if low.is_positive and high.is_infinite and is_power_law:
            end, standard = sp.S.One, integrand.xreplace({x: low / _Y}) * low / _Y**2
        elif end == sp.oo:
            standard = integrand.xreplace({x: high - _Y if low.is_infinite else low + _Y})
        else:
            standard = integrand.xreplace({x: low + (high - low) * _Y}) * (high - low)
        result, others = sp.S.Zero, sp.S.Zero
        for factor, kernel in _terms(standard, _Y):
            known = self._kernel(kernel, end)
            if known is None and end == sp.oo:
                known = self._heavy_tail(kernel)
            if known is None:
                others += factor * kernel
            else:
                result += factor * known
        if others == 0:
            return result
        if (gaussian := _gaussian(integrand, x, low, high)) is not None:
            return gaussian
        if self.kernels_only:
            raise NotImplementedError
        return result + self._first_branch(sp.integrate(sp.factor(others), (_Y, 0, end)))

    def _kernel(self, kernel: sp.Expr, end: sp.Expr) -> sp.Expr | None:
        """y^a (1-y)^b on (0, 1), or y^a exp(-r y^c) on (0, ∞); logs come from differentiating."""
        powers = dict.fromkeys([_Y, 1 - _Y, sp.log(_Y), sp.log(1 - _Y), sp.E], sp.S.Zero)
        sign = sp.S.One
        for factor in sp.Mul.make_args(kernel):
            base, exponent = factor.as_base_exp()
            if base == _Y - 1 and exponent.is_integer:
                base, sign = 1 - _Y, sign * (-1) ** exponent
            if factor != 1 and (base not in powers or (exponent.has(_Y) and base != sp.E)):
                return None
            powers[base] = powers.get(base, 0) + exponent
        a, b = sp.Dummy(positive=True), sp.Dummy(positive=True)
        shapes = {a: powers[_Y] + 1, b: powers[1 - _Y] + 1}
        logs = [(a, powers[sp.log(_Y)]), (b, powers[sp.log(1 - _Y)])]
        if not all(order.is_Integer and order >= 0 for _, order in logs):
            return None
        rate, decay = (-sp.factor_terms(powers[sp.E])).as_independent(_Y, as_Add=False)
        base, power = sp.powsimp(decay).as_base_exp()
        if end == 1 and rate == 0:
            value = 1 / a if shapes[b] == 1 and logs[1][1] == 0 else sp.beta(a, b).rewrite(sp.gamma)
            self.conditions += [shapes[a] > 0, shapes[b] > 0]
        elif end == sp.oo and base == _Y and shapes[b] == 1 and logs[1][1] == 0:
            value = sp.gamma(a / power) * rate ** (-a / power) / abs(power)
            self.conditions += [shapes[a] / power > 0, rate > 0]
        else:
            return None
        return sign * value.diff(*logs).xreplace(shapes)

    def _heavy_tail(self, kernel: sp.Expr) -> sp.Expr | None:
        """y^(a-1) / (p + q y^c)^b on (0, ∞), as in the Cauchy, t and Lomax densities."""
        powers = dict(kernel.as_powers_dict())
        a = powers.pop(_Y, 0) + 1
        if len(powers) != 1:
            return None
        ((base, exponent),) = powers.items()
        p, growth = base.as_independent(_Y, as_Add=True)
        q, monomial = growth.as_independent(_Y, as_Add=False)
        y, c = monomial.as_base_exp()
        if y != _Y or exponent.has(_Y) or not (p.is_positive and q.is_positive and c.is_positive):
            return None
        shapes = a / c, -exponent - a / c
        self.conditions += [shape > 0 for shape in shapes]
        return p**exponent * (p / q) ** (a / c) * sp.beta(*shapes).rewrite(sp.gamma) / c

    def _first_branch(self, value: sp.Expr) -> sp.Expr:
        self.conditions += [piecewise.args[0].cond for piecewise in value.atoms(sp.Piecewise)]
        return _plain(value)


def _plain(value: sp.Expr) -> sp.Expr:
    return value.replace(lambda e: isinstance(e, sp.Piecewise), lambda e: e.args[0].expr)


def _terms(value: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """``value`` as a sum of (factor free of x) times (kernel in x), with like kernels merged."""
    merged: dict[sp.Expr, sp.Expr] = {}
    for term in _multiplied_out(sp.expand_log(sp.expand_power_base(value)), x):
        outside, inside = [], []
        for factor in sp.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if exponent.has(x) and not base.has(x):
                constant, varying = sp.expand_mul(exponent).as_independent(x, as_Add=True)
                outside.append(base**constant)
                inside.append(base**varying)
            elif base.has(x) and base.is_Add:
                scale, rest = sp.factor_terms(base).as_independent(x, as_Add=False)
                splits = scale.is_positive or exponent.is_integer
                outside.append(scale**exponent if splits else sp.S.One)
                inside.append(rest**exponent if splits else factor)
            else:
                (inside if factor.has(x) else outside).append(factor)
        kernel = sp.Mul(*inside)
        merged[kernel] = merged.get(kernel, sp.S.Zero) + sp.Mul(*outside)
    return [(factor, kernel) for kernel, factor in merged.items() if factor != 0]


def _multiplied_out(value: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Like ``expand``, but it leaves denominators, exponents and what is free of x alone."""
    if not value.has(x):
        return [value]
    if value.is_Add:
        return [term for part in value.args for term in _multiplied_out(part, x)]
    if value.is_Pow and value.exp.is_Integer and value.exp > 0:
        if value.base == 1 - x and value.exp > MAX_EXPANDED_POWER:  # Part of a beta kernel.
            return [value]
        factors = [value.base] * int(value.exp)
    elif value.is_Mul:
        factors = list(value.args)
    else:
        return [value]
    terms = [sp.S.One]
    for factor in factors:
        products = (a * b for a in terms for b in _multiplied_out(factor, x))
        terms = list(sp.Add.make_args(sp.Add(*products)))
    return terms


def _gaussian(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr | None:
    """Polynomials times exp(quadratic), by differentiating with respect to the linear term."""
    result, slope = sp.S.Zero, sp.Dummy(real=True)
    for factor, kernel in _terms(integrand, x):
        exponentials = [f for f in sp.Mul.make_args(kernel) if isinstance(f, sp.exp)]
        exponent = sp.Add(*(f.args[0] for f in exponentials)).as_poly(x)
        monomial = (kernel / sp.Mul(*exponentials)).as_poly(x)
        if exponent is None or exponent.degree() != 2 or not (monomial and monomial.is_monomial):
            return None
        a, b, c = exponent.all_coeffs()
        if a.is_positive:
            return None
        below, up_to = (
            sp.Heaviside(end) if end.is_infinite else Phi(sp.sqrt(-2 * a) * (end + slope / (2 * a)))
            for end in (low, high)
        )
        moment = (sp.exp(-(slope**2) / (4 * a)) * (up_to - below)).diff((slope, monomial.degree()))
        result += factor * sp.sqrt(-sp.pi / a) * sp.exp(c) * moment.xreplace({slope: b})
    return result.rewrite(Phi, sp.erf)  # SymPy can solve and simplify with erf.
