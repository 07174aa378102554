// The values of the vocabulary's names, by main name, as functions.py gives them in Python.
const NUMERIC = (() => {
  const { loggamma, gamma, beta, binomial, zeta, polygamma, gammaTails } = Special;
  const { normal, t, chi2 } = Distributions;
  const builtIn = ["exp", "log", "sqrt", "abs", "sign", "floor", "min", "max", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"];
  return {
    pi: Math.PI, e: Math.E, oo: Infinity, EulerGamma: -polygamma(0, 1),
    ...Object.fromEntries(builtIn.map((name) => [name, Math[name]])),
    loggamma, gamma, beta, binomial, zeta, polygamma,
    ceiling: Math.ceil,
    logit: (p) => Math.log(p / (1 - p)),
    factorial: (n) => gamma(n + 1),
    lowergamma: (a, x) => gamma(a) * gammaTails(a, x)[0],
    uppergamma: (a, x) => gamma(a) * gammaTails(a, x)[1],
    digamma: (x) => polygamma(0, x),
    trigamma: (x) => polygamma(1, x),
    erf: (x) => Math.sign(x) * gammaTails(0.5, x * x)[0],
    erfc: (x) => 2 * normal.tail(x * Math.SQRT2),
    Phi: normal.cdf, tcdf: t.cdf, chi2cdf: chi2.cdf,
    zquantile: normal.quantile, tquantile: t.quantile, chi2quantile: chi2.quantile,
  };
})();
