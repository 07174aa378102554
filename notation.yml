# This book's notation: what `symbol`, `answer` and `step` assume when they are told nothing else.

# Ranges of names. A trailing digit does not change the range: theta0 is like theta.
ranges:
  - {names: [n, m, k], low: 1, integer: true}
  - {names: [p, w, alpha], low: 0, high: 1}
  - {names: [theta, sigma, tau, lambda, beta, nu], low: 0}
  - {names: [mu, eta, psi]}

# Summaries of the sample: the sum, mean, min or max of a formula in the observation x.
summaries:
  xbar: {mean: x, latex: '\bar x'}
  sx: {sum: x, latex: '\textstyle\sum x_i'}
  sxx: {sum: x^2, latex: '\textstyle\sum x_i^2'}
  xmax: {max: x, latex: 'x_{(n)}'}
  xmin: {min: x, latex: 'x_{(1)}'}
  slogx: {sum: log(x), latex: '\textstyle\sum \log x_i'}
  slogfact: {sum: loggamma(x + 1), latex: '\textstyle\sum \log x_i!'}
  ssmu: {sum: (x - mu)^2, latex: '\textstyle\sum (x_i-\mu)^2'}

# Pairs of verdicts. Evidence that is True means the first.
verdicts:
  - [yes, no]
  - [reject, do not reject]
  - [unbiased, biased]
  - [consistent, inconsistent]
  - [proper, improper]
  - [sufficient, not sufficient]
  - [complete, not complete]
  - [efficient, not efficient]
  - [identifiable, not identifiable]
