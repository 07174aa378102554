// Special functions in double precision, tested against SciPy. Formula numbers are those of the
// NIST Digital Library of Mathematical Functions (DLMF).
const Special = (() => {
  const BERNOULLI = [1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6];
  const FAR = 20; // From here on, series in these Bernoulli numbers are exact to double precision.
  const MOST_TERMS = 100000;
  const isPole = (x) => x <= 0 && Number.isInteger(x);

  /** log Γ(x) for x > 0: Stirling's series (5.11.1), after shifting x up. */
  function loggamma(x) {
    if (!(x > 0 && x < Infinity)) return x >= 0 ? Infinity : NaN;
    if (x === 1 || x === 2) return 0;
    let product = 1;
    for (; x < FAR; x++) product *= x;
    const series = BERNOULLI.reduce((total, b, i) => total + b / ((2 * i + 2) * (2 * i + 1) * x ** (2 * i + 1)), 0);
    return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series - Math.log(product);
  }

  function gamma(x) {
    if (isPole(x)) return Infinity;
    if (x < 0) return Math.PI / (Math.sin(Math.PI * x) * gamma(1 - x));
    if (!Number.isInteger(x) || x > 171) return Math.exp(loggamma(x));
    let product = 1;
    for (let k = 2; k < x; k++) product *= k;
    return product;
  }

  const logbeta = (a, b) => loggamma(a) + loggamma(b) - loggamma(a + b);
  const beta = (a, b) => (a > 0 && b > 0 ? Math.exp(logbeta(a, b)) : (gamma(a) * gamma(b)) / gamma(a + b));

  function binomial(n, k) {
    if (Number.isInteger(n) && n >= 0 && k > n / 2) k = n - k;
    if (!Number.isInteger(k) || k > 1000) return 1 / ((n + 1) * beta(k + 1, n - k + 1));
    let product = k < 0 ? 0 : 1;
    for (let i = 1; i <= k; i++) product = (product * (n - k + i)) / i;
    return product;
  }

  /** Σ (a + k)^-s by Euler–Maclaurin (2.10.1). At s = 1 it is the finite part, -ψ(a). */
  function hurwitz(s, a) {
    if (isPole(a) || !(a > -1000 && s > -FAR && s < 1000)) return NaN;
    let total = 0;
    for (; a < FAR + Math.abs(s); a++) total += a ** -s;
    total += (s === 1 ? -Math.log(a) : a ** (1 - s) / (s - 1)) + a ** -s / 2;
    let factor = (s * a ** (-s - 1)) / 2;
    BERNOULLI.forEach((b, i) => {
      total += b * factor;
      factor *= ((s + 2 * i + 1) * (s + 2 * i + 2)) / ((2 * i + 3) * (2 * i + 4) * a * a);
    });
    return total;
  }

  const zeta = (s, a = 1) => (s === 1 ? Infinity : hurwitz(s, a));
  const polygamma = (order, x) => (order >= 0 ? (-1) ** (order + 1) * gamma(order + 1) * hurwitz(order + 1, x) : NaN);

  /** first + a(1)/(b(1) + a(2)/(b(2) + …)), by Lentz's method. term(k) gives [a(k), b(k)]. */
  function continuedFraction(first, term) {
    const nonzero = (value) => value || 1e-300;
    let [value, forward, backward] = [nonzero(first), nonzero(first), 0];
    for (let k = 1; k < MOST_TERMS; k++) {
      const [a, b] = term(k);
      [forward, backward] = [nonzero(b + a / forward), 1 / nonzero(b + a * backward)];
      value *= forward * backward;
      if (Math.abs(forward * backward - 1) < 1e-15) return value;
    }
    return NaN;
  }

  /** Both tails of the Gamma(a, 1) law at x. The smaller is computed, by 8.7.1 or by 8.9.2. */
  function gammaTails(a, x) {
    if (!(a > 0 && a < Infinity) || Number.isNaN(x)) return [NaN, NaN];
    if (x <= 0 || x === Infinity) return x <= 0 ? [0, 1] : [1, 0];
    const front = Math.exp(a * Math.log(x) - x - loggamma(a));
    if (x >= a + 1) {
      const upper = front / continuedFraction(x + 1 - a, (k) => [k * (a - k), x + 2 * k + 1 - a]);
      return [1 - upper, upper];
    }
    let series = 0;
    for (let k = 1, term = 1 / a; term > 1e-17 * series; term *= x / (a + k++)) {
      if (k > MOST_TERMS) return [NaN, NaN];
      series += term;
    }
    return [front * series, 1 - front * series];
  }

  /** Both tails of the Beta(a, b) law at x, by 8.17.22. `rest` is 1 - x, where that is known better. */
  function betaTails(a, b, x, rest = 1 - x) {
    if (!(a > 0 && b > 0 && a + b < Infinity) || Number.isNaN(x)) return [NaN, NaN];
    if (x <= 0 || rest <= 0) return x <= 0 ? [0, 1] : [1, 0];
    const isUpper = x > (a + 1) / (a + b + 2);
    if (isUpper) [a, b, x, rest] = [b, a, rest, x];
    const fraction = continuedFraction(1, (k) => {
      const m = Math.floor(k / 2);
      return [((k % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x) / ((a + k - 1) * (a + k)), 1];
    });
    const tail = Math.exp(a * Math.log(x) + b * Math.log(rest) - logbeta(a, b)) / (a * fraction);
    return isUpper ? [1 - tail, tail] : [tail, 1 - tail];
  }

  return { loggamma, gamma, beta, binomial, zeta, polygamma, gammaTails, betaTails };
})();
