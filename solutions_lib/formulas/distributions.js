// The course's distributions, for formulas and for the calculator: P(X ≤ x), P(X > x) and quantiles.
const Distributions = (() => {
  const { gammaTails, betaTails } = Special;
  const SMALLEST_LOG = -745; // Of a positive double.
  const LARGEST_LOG = 709;

  /** The tails of a law that is symmetric about 0, from the chance of lying further out than x. */
  const symmetric = (x, outside) => (x < 0 ? [outside / 2, 1 - outside / 2] : [1 - outside / 2, outside / 2]);

  /** The least value at which `reached` turns true, by bisection. */
  function firstReaching(reached, low, high, middleOf = (a, b) => (a + b) / 2) {
    for (let step = 0; step < 70; step++) {
      const middle = middleOf(low, high);
      if (middle === low || middle === high) break;
      if (reached(middle)) high = middle;
      else low = middle;
    }
    return high;
  }

  /** A law from `tails(x, ...parameters)`, which gives [P(X ≤ x), P(X > x)], and its support. */
  function law(tails, { low = 0, high = () => Infinity, whole = false } = {}) {
    function quantile(q, ...parameters) {
      if (!(q >= 0 && q <= 1) || Number.isNaN(tails(0.5, ...parameters)[0])) return NaN;
      if (q === 0 || q === 1) return q ? high(...parameters) : low;
      // The smaller tail has the digits. A count whose probability is q but for rounding reaches q.
      const slack = whole ? 1e-12 : 0;
      const reached = (x) => (q < 0.5 ? tails(x, ...parameters)[0] >= q * (1 - slack) : tails(x, ...parameters)[1] <= (1 - q) * (1 + slack));
      if (whole) return firstReaching(reached, -1, Number.MAX_SAFE_INTEGER, (a, b) => Math.floor((a + b) / 2));
      if (low < 0 && q === 0.5) return 0;
      const isLeft = low < 0 && q < 0.5;
      const size = firstReaching((log) => (isLeft ? !reached(-Math.exp(log)) : reached(Math.exp(log))), SMALLEST_LOG, LARGEST_LOG);
      return isLeft ? -Math.exp(size) : Math.exp(size);
    }
    return { whole, quantile, cdf: (...values) => tails(...values)[0], tail: (...values) => tails(...values)[1] };
  }

  function binomialTails(x, n, p) {
    if (!(Number.isInteger(n) && n >= 0 && p >= 0 && p <= 1)) return [NaN, NaN];
    const k = Math.floor(x);
    return k < 0 ? [0, 1] : k >= n ? [1, 0] : betaTails(k + 1, n - k, p).reverse();
  }

  function poissonTails(x, mean) {
    if (!(mean >= 0)) return [NaN, NaN];
    return x < 0 ? [0, 1] : x > 1e15 ? [1, 0] : gammaTails(Math.floor(x) + 1, mean).reverse();
  }

  /** The beta tails at u / (1 + u), which stay exact for huge and tiny u. */
  const oddsTails = (a, b, u) => betaTails(a, b, 1 / (1 + 1 / u), 1 / (1 + u));

  return {
    normal: law((z) => symmetric(z, gammaTails(0.5, (z * z) / 2)[1]), { low: -Infinity }),
    t: law((t, df) => symmetric(t, oddsTails(0.5, df / 2, (t * t) / df)[1]), { low: -Infinity }),
    chi2: law((x, df) => gammaTails(df / 2, x / 2)),
    F: law((x, above, below) => oddsTails(above / 2, below / 2, (Math.max(x, 0) * above) / below)),
    gamma: law((x, shape, rate) => (rate > 0 ? gammaTails(shape, x * rate) : [NaN, NaN])),
    beta: law((x, a, b) => betaTails(a, b, x), { high: () => 1 }),
    binomial: law(binomialTails, { whole: true, high: (n) => n }),
    poisson: law(poissonTails, { whole: true }),
  };
})();
