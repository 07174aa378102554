// Judges an attempt against an answer's key. The page's boxes and Python's check() both run this file.
const Judge = (() => {
  /** Shift the argument up to where an asymptotic series is exact to double precision. */
  const shifted = (series, correction) => (x) => {
    let total = 0;
    if (!(x > 0)) return NaN;
    for (; x < 20; x++) total += correction(x);
    return total + series(x, 1 / (x * x));
  };
  const loggamma = shifted(
    (x, r) => (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / x,
    (x) => -Math.log(x),
  );
  const digamma = shifted((x, r) => Math.log(x) - 0.5 / x - r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240))), (x) => -1 / x);
  const trigamma = shifted((x, r) => r / 2 + (1 + r * (1 / 6 - r * (1 / 30 - r * (1 / 42 - r / 30)))) / x, (x) => 1 / (x * x));
  const gamma = (x) => (Number.isInteger(x) ? Math.round : Number)(Math.exp(loggamma(x)));

  /** Both tails of the Gamma(a, 1) law at x, each from the expansion that suits it. */
  function gammaTails(a, x) {
    if (x <= 0 || x === Infinity) return x <= 0 ? [0, 1] : [1, 0];
    const front = Math.exp(a * Math.log(x) - x - loggamma(a));
    let nested = 0;
    if (x < a + 1) {
      for (let k = 1000; k >= 0; k--) nested = (1 + x * nested) / (a + k);
      return [front * nested, 1 - front * nested];
    }
    for (let k = 1000; k >= 1; k--) nested = (k * (a - k)) / (x + 2 * k + 1 - a + nested);
    const upper = front / (x + 1 - a + nested);
    return [1 - upper, upper];
  }

  const binomial = (n, k) => (k > n ? 0 : gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1));
  const OPERATIONS = {
    "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "^": Math.pow,
    neg: (a) => -a, "%": (a) => a / 100,
    exp: Math.exp, log: Math.log, ln: Math.log, sqrt: Math.sqrt, abs: Math.abs, min: Math.min, max: Math.max,
    gamma, Gamma: gamma, loggamma, digamma, trigamma, binomial, choose: binomial,
    logit: (p) => Math.log(p / (1 - p)),
    factorial: (n) => gamma(n + 1),
    erf: (x) => Math.sign(x) * gammaTails(0.5, x * x)[0],
    Phi: (z) => (z < 0 ? 0 : 1) - (z < 0 ? -0.5 : 0.5) * gammaTails(0.5, (z * z) / 2)[1],
    chi2cdf: (q, df) => gammaTails(df / 2, q / 2)[0],
  };

  function evaluate([operator, ...operands], point) {
    if (operator === "number") return Number(operands[0]);
    if (operator === "symbol") return point[operands[0]];
    if (operator === "constant") return { pi: Math.PI, e: Math.E }[operands[0]] ?? Infinity;
    return OPERATIONS[operator](...operands.map((operand) => evaluate(operand, point)));
  }

  /** The decimal places of a typed number; null for anything else, which counts as exact. */
  function placesOf([operator, operand]) {
    if (operator === "neg") return placesOf(operand);
    if (operator === "%") return placesOf(operand) === null ? null : placesOf(operand) + 2;
    if (operator !== "number") return null;
    const [, decimals = "", power = 0] = operand.match(/^\d*\.?(\d*)(?:[eE](.+))?$/);
    return decimals.length - Number(power);
  }

  const hasDecimal = (tree) => (tree[0] === "number" ? tree[1].includes(".") : tree.slice(1).some((t) => Array.isArray(t) && hasDecimal(t)));
  const equal = (a, b, tolerance = 1e-9) => a === b || (Number.isFinite(b) && Math.abs(a - b) <= (b ? tolerance * Math.abs(b) : 1e-12));
  const [RIGHT, MORE_DIGITS, CLOSE, WRONG] = [0, 1, 2, 3];

  function grade(tree, entry, points) {
    const typed = points.map((point) => evaluate(tree, point));
    const truth = entry.values.map(Number);
    // Where a formula cancels, as 1 - Phi(z) does, its error is set by its larger values.
    const noise = 1e-13 * Math.max(...truth.filter(Number.isFinite).map(Math.abs));
    if (typed.every((value, i) => equal(value, truth[i]) || Math.abs(value - truth[i]) <= noise)) return RIGHT;
    if (!truth.every((value) => equal(value, truth[0])) || !typed.every((value) => equal(value, typed[0]))) {
      // A formula with a rounded constant in it, such as 0.693 for log 2.
      return hasDecimal(tree) && typed.every((value, i) => equal(value, truth[i], 1e-3)) ? CLOSE : WRONG;
    }
    const [value, target, places] = [typed[0], truth[0], placesOf(tree)];
    const within = (units, decimals, centre) => Math.abs(value - centre) <= units * 10 ** -decimals * (1 + 1e-9);
    if (!Number.isFinite(target) || (entry.places === null && Number.isInteger(target))) return WRONG;
    const digits = places === null || !value ? 0 : Math.floor(Math.log10(Math.abs(value))) + 1 + places;
    if (!entry.rounded) {
      if (digits >= 3 && within(0.5, places, target)) return RIGHT;
      if (digits >= 2 && within(0.5, places, target)) return MORE_DIGITS;
      const last = entry.places !== null && Math.abs(target) >= 10 ** (1 - entry.places) ? entry.places : digits >= 2 ? places : 99;
      return within(2, last, target) ? CLOSE : WRONG;
    }
    const stated = Number(target.toFixed(Math.max(entry.places, 0)));
    const precise = places === null || places >= entry.places;
    if (within(0.5, entry.places, target) || (precise && within(0.5, entry.places, stated))) return RIGHT;
    if (!precise && digits >= 2 && within(0.5, places, target)) return MORE_DIGITS;
    return within(2, entry.places, stated) ? CLOSE : WRONG;
  }

  /** What the box expects, in words. */
  function help(key) {
    if (key.choices) return `Choose one of: ${[...key.choices].sort().join(", ")}.`;
    const names = Object.keys(key.symbols);
    const places = Math.max(...key.entries.map((entry) => (entry.rounded ? entry.places : 0)));
    const form = key.shape.length > 1 ? "A matrix, row by row: [[…, …], […, …]]. "
      : key.shape.length ? `${key.shape[0]} values: [${Array(key.shape[0]).fill("…").join(", ")}]${places ? "" : ", with oo for ∞"}. ` : "";
    const rounding = places ? `Give at least ${places} decimal place${places > 1 ? "s" : ""}.` : "";
    return `${form}${names.length ? `You may use ${names.join(", ")}. ` : ""}${rounding}`.trim() || "A number or a fraction.";
  }

  function judgeChoice(key, text) {
    const plain = (words) => words.toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "").trim();
    const choice = key.choices.find((option) => plain(option) === plain(text));
    if (!choice) return { status: "unclear", message: help(key), reading: "" };
    if (choice === key.choice) return { status: "right", message: "Correct.", reading: "" };
    const slip = key.slips.find((known) => known.choice === choice);
    return { status: "wrong", message: slip?.reply ?? "Not yet.", reading: "" };
  }

  /** Returns {status, message, reading}, where status is right, close, wrong or unclear. */
  function judge(key, text) {
    if (!text.trim()) return { status: "unclear", message: help(key), reading: "" };
    if (key.choices) return judgeChoice(key, text);
    let trees;
    try {
      trees = Reader.read(text, key.shape, Object.keys(key.symbols));
    } catch (error) {
      if (!(error instanceof Reader.Unclear)) throw error;
      const needsHelp = error.message.includes("no meaning");
      return { status: "unclear", message: needsHelp ? `${error.message} ${help(key)}` : error.message, reading: "" };
    }
    const shown = trees.map((tree) => Reader.show(tree)).join(", ");
    const reading = key.shape.length ? `[${shown}]` : shown;
    const worst = (entries) => Math.max(...trees.map((tree, i) => grade(tree, entries[i], key.points)));
    const mark = worst(key.entries);
    if (mark === RIGHT) return { status: "right", message: "Correct.", reading };
    const slip = key.slips.find((known) => worst(known.entries) <= (mark === WRONG ? MORE_DIGITS : RIGHT));
    if (slip) return { status: "wrong", message: slip.reply, reading };
    if (mark === WRONG) return { status: "wrong", message: "Not yet.", reading };
    const message = mark === CLOSE ? "Close: check your rounding." : "Close: check your rounding, and give more decimal places.";
    return { status: "close", message, reading };
  }

  return { judge, help };
})();
