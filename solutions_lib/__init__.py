"""Statistical Inference, Solved and Checked. A name's module loads when the name is first used."""

import importlib
from typing import Any

_HOMES = {
    "inference.model": ["Model"],
    "inference.law": ["Law"],
    "inference.fitting.fit": ["Fit"],
    "inference.expectations": ["NoClosedFormError"],
    "formulas.symbols": ["symbol"],
    "inference.simulation": ["simulate", "Simulation"],
    "inference.seeds": ["random_stream"],
    "inference.mixtures": ["normal_mixture_em"],
    "inference.bayes": ["conjugate_posterior", "equal_tailed", "hpd"],
    "inference.exact_tests": ["rejection_probability", "tail_test"],
    "answers.checks": ["answer", "step"],
    "answers.summaries": ["summary"],
    "figures.style": ["figure", "COLOURS"],
    "figures.plots": ["mark", "shade", "weights"],
    "figures.slider": ["slider"],
    "run.practice": ["check"],
}
_MODULES = {"families": "inference.families", "datasets": "inference.datasets"}
_NAMES = {name: home for home, names in _HOMES.items() for name in names}
__all__ = [*_NAMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{_MODULES[name]}")
    if name in _NAMES:
        return getattr(importlib.import_module(f"{__name__}.{_NAMES[name]}"), name)
    raise AttributeError(f"solutions_lib has no {name!r}. It has {', '.join(__all__)}.")


def __dir__() -> list[str]:
    return __all__
