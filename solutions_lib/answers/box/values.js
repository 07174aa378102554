// The values of a tree from meaning.js at each point of a box. Nothing is run as code.
const Values = (() => {
  const { Unclear } = Reader;
  const LIMIT_STEP = 1e-9;
  const ARITHMETIC = {
    "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "^": Math.pow,
    neg: (a) => -a, "%": (a) => a / 100,
  };
  const RELATIONS = {
    "=": (a, b) => a === b, "≠": (a, b) => a !== b, "<": (a, b) => a < b, "≤": (a, b) => a <= b, ">": (a, b) => a > b, "≥": (a, b) => a >= b,
  };
  const ascending = (values) => [...values].sort((a, b) => a - b);
  const total = (values) => values.reduce((a, b) => a + b, 0);
  const REDUCTIONS = {
    sum: total,
    prod: (values) => values.reduce((a, b) => a * b, 1),
    mean: (values) => total(values) / values.length,
    max: (values) => ascending(values).at(-1),
    min: (values) => ascending(values)[0],
    median: (values) => total([Math.floor, Math.ceil].map((round) => ascending(values)[round((values.length - 1) / 2)])) / 2,
  };

  /** Each attempt has a budget of steps, so that no input keeps the page or the notebook waiting. */
  function spend(budget, steps) {
    budget.steps -= steps;
    if (budget.steps < 0) throw new Unclear("That takes more work than the limit for one attempt. Simplify it, or give fewer lines.");
  }

  function called(name, operands, budget) {
    // A special function's series grows with the root of its arguments, and a quantile searches through it.
    const series = Math.min(Math.sqrt(Math.max(...operands.filter(Number.isFinite).map(Math.abs), 0)), 1e4);
    spend(budget, name in Math ? 1 : (10 + series) * (name.endsWith("quantile") ? 30 : 1));
    return NUMERIC[name](...operands);
  }

  function valueAt(tree, point, sample, budget) {
    // `offset` is 0 where a sum counts the observations from 0, as Python does.
    function value(node, indices, offset) {
      const [kind, ...parts] = node;
      const of = (part) => value(part, indices, offset);
      spend(budget, 1);
      switch (kind) {
        case "number": return Number(parts[0]);
        case "symbol": return point[parts[0]];
        case "constant": return NUMERIC[parts[0]];
        case "index": return indices[parts[0]];
        case "size": return sample.length;
        case "observation": return sample[of(parts[0]) - offset] ?? NaN;
        case "order": return ascending(sample)[of(parts[0]) - 1] ?? NaN;
        case "call": return called(parts[0], parts.slice(1).map(of), budget);
        case "over": return REDUCTIONS[parts[0]](terms(parts, indices, offset));
        case "chain": return Number(parts[0].split(" ").every((sign, i) => RELATIONS[sign]?.(of(parts[i + 1]), of(parts[i + 2]))));
        case "cases": return of(parts.find((row) => row[0] === "list" && row.slice(2).every(of))?.[1] ?? ["number", "NaN"]);
        case "-":
          // 1 - Φ(z) would cancel in the tail.
          if (parts[0][1] === "1" && parts[1][0] === "call" && parts[1][1] === "Phi") return NUMERIC.Phi(-of(parts[1][2]));
      }
      return ARITHMETIC[kind]?.(...parts.map(of)) ?? NaN;
    }

    function terms([operation, index, from, to, term], indices, offset) {
      const [first, last] = [from, to].map((end) => value(end, indices, offset));
      const found = [];
      for (let i = first, sum = 0, negligible = 0; i <= last; i++) {
        found.push(value(term, { ...indices, [index]: i }, Math.min(first, 1)));
        sum += found.at(-1);
        negligible = Math.abs(found.at(-1)) < 1e-17 * Math.abs(sum) ? negligible + 1 : 0;
        if (last === Infinity && operation === "sum" && negligible > 3) break;
      }
      return Number.isNaN(last - first) ? [NaN] : found;
    }

    return value(tree, {}, 1);
  }

  /** An unsimplified formula may be 0/0 at a whole number, as (n - 1)/(n - 1) is. Its limit is then its value. */
  function limitAt(tree, point, sample, budget) {
    const [near, nearer] = [2, 1].map((steps) => {
      const moved = Object.entries(point).map(([name, value], i) => [name, Number.isInteger(value) ? value + steps * LIMIT_STEP * (i + 1) : value]);
      return valueAt(tree, Object.fromEntries(moved), sample, budget);
    });
    return Math.abs(near - nearer) <= 1e-5 * Math.max(1, Math.abs(nearer)) ? nearer : NaN;
  }

  /** The values at the context's points. Those in `limits` are rough, since they are limits. */
  function of(tree, { points, samples, budget }) {
    const limits = new Set();
    const values = points.map((point, i) => {
      const value = valueAt(tree, point, samples[i], budget);
      return Number.isNaN(value) && limits.add(i) ? limitAt(tree, point, samples[i], budget) : value;
    });
    return Object.assign(values, { limits });
  }

  /** Each tree that results from replacing one part for which `change` returns something. */
  function* variants(tree, change) {
    const changed = change(tree);
    if (changed) yield changed;
    for (const [i, part] of tree.entries()) {
      if (!Array.isArray(part)) continue;
      for (const variant of variants(part, change)) yield tree.map((old, j) => (j === i ? variant : old));
    }
  }

  /** The tree with every such part replaced. */
  const replaced = (tree, change) => change(tree) || tree.map((part) => (Array.isArray(part) ? replaced(part, change) : part));
  const holds = (tree, test) => test(tree) || tree.some((part) => Array.isArray(part) && holds(part, test));

  return { of, variants, replaced, holds, RELATIONS };
})();
