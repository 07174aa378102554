// The functions and constants that a formula may use. After the = this is plain JSON, which
// vocabulary.py reads; it is a script so that a page opened from disk can load it.
// "arguments" holds the fewest and the most; "latex" is the head before the brackets, or a
// template in #1 and #2. functions.py and functions.js give each name its values.
const VOCABULARY = {
  "constants": {
    "pi": {"latex": "\\pi"},
    "e": {"latex": "e", "aliases": ["E"]},
    "oo": {"latex": "\\infty", "aliases": ["inf", "infinity"]},
    "EulerGamma": {"latex": "\\gamma"}
  },
  "functions": {
    "exp": {"latex": "\\exp"},
    "log": {"latex": "\\log", "aliases": ["ln"]},
    "sqrt": {"latex": "\\sqrt{#1}"},
    "abs": {"latex": "\\left|#1\\right|", "aliases": ["Abs"]},
    "sign": {"latex": "\\operatorname{sign}"},
    "floor": {"latex": "\\left\\lfloor #1\\right\\rfloor"},
    "ceiling": {"latex": "\\left\\lceil #1\\right\\rceil", "aliases": ["ceil"]},
    "min": {"latex": "\\min", "arguments": [1, 100], "aliases": ["Min"]},
    "max": {"latex": "\\max", "arguments": [1, 100], "aliases": ["Max"]},
    "logit": {"latex": "\\operatorname{logit}"},
    "sin": {"latex": "\\sin"},
    "cos": {"latex": "\\cos"},
    "tan": {"latex": "\\tan"},
    "atan": {"latex": "\\arctan", "aliases": ["arctan"]},
    "sinh": {"latex": "\\sinh"},
    "cosh": {"latex": "\\cosh"},
    "tanh": {"latex": "\\tanh"},
    "factorial": {"latex": "#1!"},
    "binomial": {"latex": "\\binom{#1}{#2}", "arguments": [2, 2], "aliases": ["choose", "binom"]},
    "gamma": {"latex": "\\Gamma", "aliases": ["Gamma"]},
    "loggamma": {"latex": "\\log\\Gamma"},
    "uppergamma": {"latex": "\\Gamma", "arguments": [2, 2]},
    "lowergamma": {"latex": "\\gamma", "arguments": [2, 2]},
    "digamma": {"latex": "\\psi"},
    "trigamma": {"latex": "\\psi'"},
    "polygamma": {"latex": "\\psi^{(#1)}\\mathopen{}\\left(#2\\right)", "arguments": [2, 2]},
    "beta": {"latex": "\\mathrm{B}", "arguments": [2, 2], "aliases": ["Beta"]},
    "zeta": {"latex": "\\zeta", "arguments": [1, 2]},
    "erf": {"latex": "\\operatorname{erf}"},
    "erfc": {"latex": "\\operatorname{erfc}"},
    "Phi": {"latex": "\\Phi", "aliases": ["pnorm"]},
    "tcdf": {"latex": "F_{t_{#2}}\\!\\left(#1\\right)", "arguments": [2, 2]},
    "chi2cdf": {"latex": "F_{\\chi^2_{#2}}\\!\\left(#1\\right)", "arguments": [2, 2], "aliases": ["pchisq"]},
    "zquantile": {"latex": "z_{#1}", "aliases": ["qnorm"]},
    "tquantile": {"latex": "t_{#2,\\,#1}", "arguments": [2, 2], "aliases": ["tppf"]},
    "chi2quantile": {"latex": "\\chi^2_{#2,\\,#1}", "arguments": [2, 2], "aliases": ["chi2ppf", "qchisq"]}
  }
}
