// What to say to a wrong answer that its author did not foresee.
const Replies = (() => {
  const { RIGHT, MORE_DIGITS, mark, agree, isConstant } = Marks;
  const ONE = ["number", "1"];
  const FACTOR = "it is off by a constant factor.";

  /** Whether the tree would be right with n - 1 or n + 1 for one of its counts, in one place or in all. */
  function offByOne(tree, isRight, context) {
    const counts = Object.keys(context.symbols).filter((name) => /^[nm]$/.test(name));
    return counts.find((name) => ["-", "+"].some((sign) => {
      const shift = (part) => part[0] === "symbol" && part[1] === name && [sign, part, ONE];
      const ratio = ["/", [sign, ["symbol", name], ONE], ["symbol", name]];
      return [Values.replaced(tree, shift), ["*", tree, ratio], ["/", tree, ratio], ...Values.variants(tree, shift)].some(isRight);
    }));
  }

  function aboutFormula(tree, truth, isRight, context) {
    const values = Values.of(tree, context);
    if (!values.every(Number.isFinite)) return "it has no value at some of the points where the answer has one.";
    const count = offByOne(tree, isRight, context);
    if (count) return `check ${count} against ${count} − 1 and ${count} + 1.`;
    if (isConstant(truth) || isConstant(values)) return "";
    const largest = truth.findIndex((value) => Math.abs(value) === Math.max(...truth.map(Math.abs)));
    if (agree(values.map((value) => (value * truth[largest]) / values[largest]), truth)) return FACTOR;
    if (agree(values.map((value) => value - values[0] + truth[0]), truth)) return "a constant term is missing, or one too many.";
    const flipped = (part) => (part[0] === "neg" ? part[1] : ["+", "-"].includes(part[0]) && [part[0] === "+" ? "-" : "+", part[1], part[2]]);
    return [...Values.variants(tree, flipped)].some(isRight) ? "check the sign of each term." : "";
  }

  function aboutEntry(tree, entry, context) {
    const truth = entry.values.map(Number);
    const isRight = (changed) => mark(changed, entry, context) === RIGHT;
    const [values, slack] = [Values.of(tree, context), Marks.slackOf(tree, context)];
    const isNumber = isConstant(truth) && isConstant(values);
    // A number was rounded before the mistake is undone, so the truth is put through the mistake.
    const made = (mistake) => agree(values, truth.map(mistake), isNumber ? slack : []);
    if (made((value) => -value)) return "check the sign.";
    if (isNumber && entry.places === null && Number.isInteger(truth[0])) return ""; // Small counts are related by chance.
    if (truth.every((value) => value >= 0 && value <= 1) && made((value) => 1 - value)) return "that is one minus the answer. Check which event or tail is meant.";
    if (made((value) => 1 / value)) return "it is upside down.";
    if (made((value) => value ** 2)) return "a square root is missing.";
    if (made(Math.sqrt)) return "a square is missing.";
    if (!isNumber) return aboutFormula(tree, truth, isRight, context);
    if (made((value) => 100 * value)) return "it is off by a constant factor. For a percentage, add the % sign.";
    return [2, 1 / 2, 4, 1 / 4, 10, 1 / 10, 1 / 100].some((factor) => made((value) => factor * value)) ? FACTOR : "";
  }

  function aboutPair(trees, key, context, good) {
    // A label such as (a, b) asks for two values, and any other for an interval.
    const isInterval = !/\(.*,.*\)$/.test(key.label ?? "");
    const names = isInterval ? ["lower end", "upper end"] : ["first value", "second value"];
    if (trees.every((tree, i) => mark(tree, key.entries[1 - i], context) <= MORE_DIGITS)) {
      return isInterval ? "the ends are reversed. The lower one comes first." : "the two values are reversed.";
    }
    if (good.includes(true)) return `the ${names[good.indexOf(true)]} is right, but the ${names[good.indexOf(false)]} is not.`;
    const finite = (i) => key.entries[i].values.map(Number).every(Number.isFinite);
    return [0, 1].some((i) => finite(i) && !finite(1 - i) && mark(trees[1 - i], key.entries[i], context) === RIGHT) ? "the end is right, but the half-line runs the other way." : "";
  }

  /** A sentence without its capital, or nothing. */
  function diagnosis(trees, key, context) {
    if (!key.shape.length) return aboutEntry(trees[0], key.entries[0], context);
    const good = trees.map((tree, i) => mark(tree, key.entries[i], context) <= MORE_DIGITS);
    const bad = good.flatMap((isGood, i) => (isGood ? [] : [i]));
    const [first, ...others] = bad.map((i) => aboutEntry(trees[i], key.entries[i], context));
    const shared = others.every((reply) => reply === first) ? first : "";
    if (trees.length === 2) return aboutPair(trees, key, context, good) || shared;
    if (bad.length === trees.length || (shared && bad.length > 1)) return shared;
    const width = key.shape[1];
    const place = width ? `row ${Math.floor(bad[0] / width) + 1}, column ${(bad[0] % width) + 1}` : `place ${bad[0] + 1}`;
    return `${trees.length - bad.length} of the ${trees.length} entries are right. Look again at ${place}.`;
  }

  return { diagnosis };
})();
