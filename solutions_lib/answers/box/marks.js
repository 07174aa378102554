// How near an entry is to the truth.
//
// The rule for digits: a decimal is right if it is the true value, correctly rounded at its own last
// digit, and has the digits that were asked for. If it is correctly rounded but shorter, more are
// wanted. Otherwise it is close if it is within two units of the last digit asked for.
const Marks = (() => {
  const [RIGHT, MORE_DIGITS, CLOSE, WRONG] = [0, 1, 2, 3];
  const EXACT = 1e-9; // Relative, for two ways of computing one formula in doubles.
  const CANCELLATION = 1e-12; // Beside a formula's larger values.
  const LIMIT = 1e-5; // Relative, for a value that was taken as a limit.
  const ROUNDED_CONSTANT = 2e-3; // Relative, for 0.693 in place of log 2.
  const DIGITS_FOR_AN_EXACT_VALUE = 3;
  const DIGITS_OF_EVIDENCE = 2; // Beyond those asked for. A search may know no more.
  const TIE = 1e-7; // Of a unit, as in rounding.py: what the check takes for a tie, the box must too.
  const FARTHEST_CLOSE = 0.05; // Relative.

  const magnitude = (value) => Math.floor(Math.log10(Math.abs(value)));
  const within = (value, target, units, places) => Math.abs(value - target) <= units * 10 ** -places * (1 + TIE);
  const isNear = (a, b, tolerance) => a === b || (Number.isFinite(b) && Math.abs(a - b) <= tolerance * Math.abs(b));
  const isConstant = (values) => values.every((value) => isNear(value, values[0], EXACT));
  const isDecimal = (tree) => tree[0] === "number" && /[.e]/i.test(tree[1]);

  /** The decimal places of a number, also as a percentage or times a power of ten; null for a formula. */
  function placesOf(tree) {
    const [kind, left, right] = tree;
    const shifted = (shift) => (placesOf(left) === null || Number.isNaN(shift) ? null : placesOf(left) + shift);
    if (kind === "neg" || kind === "%") return shifted(kind === "%" ? 2 : 0);
    if (kind === "*" && right[0] === "^" && right[1][1] === "10") return shifted(right[2][0] === "neg" ? Number(right[2][1][1]) : -Number(right[2][1]));
    if (kind !== "number") return null;
    const [, decimals, power = 0] = left.match(/^\d*\.?(\d*)(?:e(.+))?$/i);
    return decimals.length - Number(power);
  }

  /** Whether two lists of values are the same, but for rounding error and any `slack` at each point. */
  function agree(values, truth, slack = []) {
    const sizes = truth.filter(Number.isFinite).map(Math.abs);
    const noise = CANCELLATION * Math.min(1, Math.max(0, ...sizes) || 1);
    return values.every((value, i) => {
      const allowed = values.limits?.has(i) ? LIMIT * Math.max(1, Math.abs(value)) : noise;
      return isNear(value, truth[i], EXACT) || Math.abs(value - truth[i]) <= allowed + (slack[i] ?? 0);
    });
  }

  /** How far the values could move if each decimal in the tree were a rounding. One digit, as in 0.5, is not. */
  function slackOf(tree, context) {
    const values = Values.of(tree, context);
    const slack = values.map(() => 0);
    const raised = (part) => isDecimal(part) && /[1-9]\.?\d/.test(part[1]) && ["number", `${Number(part[1]) + 0.5 * 10 ** -placesOf(part)}`];
    for (const variant of Values.variants(tree, raised)) {
      Values.of(variant, context).forEach((value, i) => (slack[i] += 1.01 * Math.abs(value - values[i]) || 0));
    }
    return slack;
  }

  function markNumber(value, tree, target, { places: statedPlaces, rounded }) {
    const isWhole = statedPlaces === null && Number.isInteger(target);
    if (!value || !target || !Number.isFinite(value + target) || isWhole) return WRONG;
    const usual = DIGITS_FOR_AN_EXACT_VALUE - 1 - magnitude(target);
    const asked = rounded ? statedPlaces : Math.max(statedPlaces ?? usual, usual);
    const stated = Math.round(target * 10 ** asked) / 10 ** asked;
    const places = placesOf(tree);
    if (places === null) {
      // Arithmetic has no last digit, so it stands for its value to the digits asked for.
      if (!rounded && !Values.holds(tree, isDecimal)) return WRONG;
      if (within(value, target, 0.5, asked) || within(value, stated, 0.5, asked)) return RIGHT;
    } else if (isNear(value, stated, EXACT) || within(value, target, 0.5, Math.min(places, asked + DIGITS_OF_EVIDENCE))) {
      return places >= asked || isNear(value, stated, EXACT) ? RIGHT : MORE_DIGITS;
    }
    const roundsToIt = statedPlaces !== null && within(value, target, 0.5, statedPlaces);
    return roundsToIt || (within(value, stated, 2, asked) && isNear(value, stated, FARTHEST_CLOSE)) ? CLOSE : WRONG;
  }

  /** The mark of a tree against one of a key's entries. */
  function mark(tree, entry, context) {
    const [values, truth] = [Values.of(tree, context), entry.values.map(Number)];
    if (placesOf(tree) === null ? agree(values, truth) : truth.every((value) => isNear(values[0], value, EXACT))) return RIGHT;
    if (isConstant(truth) && isConstant(values)) return markNumber(values[0], tree, truth[0], entry);
    const isRough = Values.holds(tree, (part) => isDecimal(part) || (part[0] === "call" && part[1].endsWith("quantile")));
    return isRough && values.every((value, i) => isNear(value, truth[i], ROUNDED_CONSTANT)) ? CLOSE : WRONG;
  }

  /** Whether a tree is a slip's entry, to as many digits as both have. */
  function isSlip(tree, entry, context) {
    const [values, truth] = [Values.of(tree, context), entry.values.map(Number)];
    const defined = truth.map((value, i) => (Number.isFinite(value) || isConstant(truth) ? values[i] : 0));
    if (agree(defined, truth.map((value) => (Number.isFinite(value) || isConstant(truth) ? value : 0)))) return true;
    if (!isConstant(values) || !isConstant(truth) || !values[0] || (entry.places === null && Number.isInteger(truth[0]))) return false;
    const places = Math.min(placesOf(tree) ?? Infinity, entry.rounded ? entry.places : Infinity);
    return places < Infinity && places + magnitude(values[0]) >= 1 && within(values[0], truth[0], 0.5, places);
  }

  return { RIGHT, MORE_DIGITS, CLOSE, WRONG, mark, isSlip, agree, slackOf, isConstant, isNear, magnitude };
})();
