// What the names in a reader's tree mean in one box. The result has fewer kinds than grammar.js gives:
//   ["number", "0.05"]  ["symbol", name, latex]  ["constant", name]  ["index", name]  ["size"]
//   ["observation", place]  ["order", rank]  ["over", "sum" | ..., index, first, last, term]
//   arithmetic, "call" and "chain" as they were  ["list", ...items]  ["cases", ...lists]
const Meaning = (() => {
  const { Unclear } = Reader;
  const MOST_STEPS = 300000; // Of evaluation, in one attempt. A page of working takes a tenth of them.
  const ONE = ["number", "1"];
  const SIZE = ["size"];
  const ARITHMETIC = ["+", "-", "±", "*", "/", "^", "neg", "%"];
  const STRUCTURES = ["Piecewise", "Matrix", "array"];
  const CALLABLES = STRUCTURES.map((name) => ["name", name]);
  const CONSTANTS = new Map(
    Object.entries(VOCABULARY.constants).flatMap(([name, { aliases = [] }]) => [name, ...aliases].map((spelling) => [spelling, name])),
  );
  const otherCase = (name) => (name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());

  const parsed = new Map();
  /** The tree of some of the book's own LaTeX, or null. */
  function treeOf(latex) {
    if (!parsed.has(latex)) parsed.set(latex, orNull(() => Reader.tree(latex, { latex: true })));
    return parsed.get(latex);
  }

  /** The result of `read`, or null if it finds its text unclear. */
  function orNull(read) {
    try {
      return read();
    } catch (error) {
      if (error instanceof Unclear) return null;
      throw error;
    }
  }

  /** The trees that stand for the pattern's `1`, `2`, …, if the rest is the same; else null. */
  function match(pattern, tree, found = []) {
    if (!Array.isArray(pattern) || !Array.isArray(tree)) return pattern === tree ? found : null;
    if (pattern[0] === "code") return Object.assign(found, { [pattern[1] - 1]: tree });
    return pattern.length === tree.length && pattern.every((part, i) => match(part, tree[i], found)) ? found : null;
  }

  /** A decorated name in plain letters: θ₀ is theta0, x̄ is xbar, and x₍ₙ₎ is xmax. */
  function spelling(tree) {
    const [kind, first, second] = tree;
    if (kind === "name" || kind === "number") return first;
    if (kind === "accent") return spelling(second) + first;
    if (kind === "order") return spelling(first) + ({ 1: "min", n: "max" }[second[1]] ?? "…");
    return kind === "sub" ? spelling(first) + spelling(second) : "…";
  }

  // The functions that the book writes with subscripts, as t_{9, 0.975}.
  const SUBSCRIPTED = Object.entries(VOCABULARY.functions).filter(([, { latex }]) => /_\{.*#/.test(latex));

  function subscriptedCall(tree) {
    const written = tree[0] === "apply" && tree.length === 3 ? ["*", tree[1], tree[2]] : tree;
    for (const [name, { latex }] of SUBSCRIPTED) {
      const found = match(treeOf(latex.replace(/#(\d)/g, "`$1`")), written);
      if (found && !found.some((part) => part[0] === "list")) return ["call", name, ...found];
    }
    return null;
  }

  /** x₁ + … + xₙ as a sum, and likewise a product, a maximum or a minimum; else null. */
  function withoutDots(tree) {
    const operation = { "+": "sum", "*": "prod", call: ["max", "min"].includes(tree[1]) && tree[1] }[tree[0]];
    const flat = (part) => (part[0] === tree[0] ? [...flat(part[1]), ...flat(part[2])] : [part]);
    if (!operation || (tree[0] === "call" ? tree.at(-2) : tree[1][2])?.[0] !== "dots") return null;
    const items = tree[0] === "call" ? tree.slice(2) : flat(tree);
    const term = (place) => Values.replaced(items.at(-1), (part) => part[0] === "sub" && spelling(part[2]) === "n" && ["sub", part[1], place]);
    const isRun = items.length > 2 && items.slice(0, -2).every((item, i) => match(term(["number", `${i + 1}`]), item));
    return isRun ? ["over", operation, ["none"], ["none"], term(["name", "i"])] : null;
  }

  /** A key without samples may still know their mean or total, which sum(x) and mean(x) need. */
  function impliedSamples(points) {
    return points.flatMap(({ n = 3, xbar, sx }) => {
      const mean = xbar ?? sx / n;
      return Number.isNaN(mean) ? [] : [Array.from({ length: n }, (_, i) => mean + i - (n - 1) / 2)];
    });
  }

  class Context {
    /** `symbols` holds the LaTeX of each name, and `points` their values. */
    constructor(symbols, points, samples, budget = { steps: MOST_STEPS }) {
      Object.assign(this, { symbols, points, samples, budget });
      const names = Object.keys(symbols);
      // E, B and C keep their own meanings: Euler's number, B(a, b) and C(n, k).
      const variants = names.filter((name) => /^[^ebc]$/.test(name)).map(otherCase);
      this.options = { names: [...names, ...variants, "True", "EulerGamma", ...STRUCTURES], callables: CALLABLES, phiIsCdf: true };
    }

    static of({ symbols, summaries, points, samples = [] }) {
      const numbers = points.map((point) => Object.fromEntries(Object.entries(point).map(([name, value]) => [name, Number(value)])));
      return new Context({ ...summaries, ...symbols }, numbers, samples.length ? samples : impliedSamples(numbers));
    }

    /** The context with one more name, which has `values` at the points. */
    with(name, values) {
      const latex = this.symbols[name] ?? Writer.nameLatex(name);
      return new Context({ ...this.symbols, [name]: latex }, this.points.map((point, i) => ({ ...point, [name]: values[i] })), this.samples, this.budget);
    }

    find(spelt) {
      const names = Object.keys(this.symbols);
      return names.find((name) => name === spelt) ?? names.find((name) => name.replaceAll("_", "").toLowerCase() === spelt.toLowerCase());
    }

    parse(text) {
      // x_max and s_x are the names xmax and sx.
      const joined = text.replace(/([A-Za-z]+)_(?:\{\\?([A-Za-z]+)\}|\\?([A-Za-z]+))/g, (typed, head, braced, bare) => {
        const tail = braced ?? bare;
        return [...head].some((_, i) => this.find(head.slice(i) + tail)) ? head + tail : typed;
      });
      return Reader.tree(joined, this.options);
    }

    /** The meaning of some typed text. It throws Unclear. */
    read(text) {
      return this.resolve(this.parse(text), []);
    }

    /** `indices` are those of the sums that the tree lies in, the innermost last. */
    resolve(tree, indices) {
      const [kind, ...parts] = tree;
      const each = (trees) => trees.map((part) => this.resolve(part, indices));
      const named = this.symbol(tree, indices);
      if (named) return named;
      if (kind === "number") return tree;
      const rewritten = subscriptedCall(tree) ?? withoutDots(tree);
      if (rewritten) return this.resolve(rewritten, indices);
      if (kind === "^" && parts[0][0] === "apply" && this.isProduct(parts[0], indices)) {
        return ["*", ...each([parts[0][1], ["^", parts[0][2], parts[1]]])];
      }
      if (ARITHMETIC.includes(kind)) return [kind, ...each(parts)];
      if (kind === "call") return called(parts[0], each(parts.slice(1)));
      if (kind === "chain") return [kind, parts[0], ...each(parts.slice(1))];
      if (kind === "list") return [kind, ...each(parts.slice(1))];
      if (kind === "cases") return [kind, ...each(parts)];
      if (kind === "over") return this.over(tree, indices);
      if (kind === "apply") return this.applied(tree, indices);
      const observed = this.observed(tree, indices);
      if (observed) return observed;
      if (kind === "sub" && parts[1][0] === "number" && this.symbol(parts[0], indices)) {
        throw new Unclear(`Is “${Writer.plainName(spelling(parts[0]))}${parts[1][1]}” a power or a product? Put in ^ or *.`);
      }
      throw unknown(tree);
    }

    symbol(tree, indices) {
      if (tree[0] === "name" && indices.includes(tree[1])) return ["index", tree[1]];
      if (indices.length && this.samples.length && tree[0] === "name" && /^x$/i.test(tree[1])) return null;
      const isWrittenSo = (name) => /[_^ ]/.test(this.symbols[name]) && match(treeOf(this.symbols[name]), tree);
      const name = (tree[0] !== "number" && this.find(spelling(tree))) || Object.keys(this.symbols).find(isWrittenSo);
      if (name) return ["symbol", name, this.symbols[name]];
      if (tree[0] !== "name") return null;
      if (tree[1] === "True") return ONE;
      return CONSTANTS.has(tree[1]) ? ["constant", CONSTANTS.get(tree[1])] : null;
    }

    /** θ₀(n) is a product, though it looks like a call. */
    isProduct([, head, ...items], indices) {
      return items.length === 1 && !["chain", "given"].includes(items[0][0]) && this.symbol(head, indices)?.[0] === "symbol";
    }

    applied(tree, indices) {
      const [, head, ...items] = tree;
      const each = (trees) => trees.map((part) => this.resolve(part, indices));
      const name = spelling(head);
      if (this.isProduct(tree, indices)) return ["*", ...each([head, items[0]])];
      if (name === "Phiinverse") return called("zquantile", each(items));
      if (head[0] === "prime" && /^gamma$/i.test(head[1][1])) return ["*", called("gamma", each(items)), called("digamma", each(items))];
      if (name === "B" && items.length === 2) return called("beta", each(items));
      if (name === "Piecewise") return ["cases", ...each(items)];
      if (name === "indicator") return ["cases", ["list", ONE, ...each(items)], ["list", ["number", "0"]]];
      if (STRUCTURES.includes(name) && items.length === 1) return each(items)[0];
      if (name !== "diag") throw unknown(head);
      const diagonal = each(items.length === 1 && items[0][0] === "list" ? items[0].slice(2) : items);
      return ["list", ...diagonal.map((entry, i) => ["list", ...diagonal.map((_, j) => (i === j ? entry : ["number", "0"]))])];
    }

    /** An observation, an order statistic, or the sample's standard deviation; else null. */
    observed(tree, indices) {
      const [kind, base, place] = tree;
      const isData = (part) => /^(x|y|xi)$/i.test(spelling(part));
      const current = ["observation", ["index", indices.at(-1)]];
      if (!this.samples.length) return null;
      if (kind === "name" && /^s$/i.test(base)) return this.resolve(treeOf(String.raw`\sqrt{\frac{\sum (x_i - \bar x)^2}{n - 1}}`), []);
      if (kind === "name") return isData(tree) && indices.length ? current : null;
      if (kind === "accent") return base === "bar" && isData(place) ? this.over(["over", "mean", ["none"], ["none"], place], indices) : null;
      if (kind === "sub" && base[0] === "accent" && spelling(place) === "n") return this.resolve(base, indices); // X̄ₙ
      if (!["sub", "order"].includes(kind) || !isData(base)) return null;
      if (kind === "order") return ["order", this.resolve(place, indices)];
      const isFreeLetter = place[0] === "name" && !indices.includes(place[1]) && !this.find(place[1]);
      return isFreeLetter ? indices.length && current : ["observation", this.resolve(place, indices)];
    }

    /** Without limits, a sum runs over the sample. */
    over(tree, indices) {
      const [, operation, below, above, term] = tree;
      const [signs, ...members] = below[0] === "chain" ? below.slice(1) : [];
      let [index, first, last] = [below[0] === "name" ? below : ["name", "i"], null, above[0] === "none" ? null : above];
      if (signs === "=") [index, first] = members;
      else if (signs === "≤ ≤") [first, index, last] = members;
      else if (below[0] === "number") first = below;
      else if (!["name", "none"].includes(below[0])) throw unknown(tree);
      if (operation === "lim" || index[0] !== "name") throw unknown(tree);
      if (!last && !this.samples.length) throw new Unclear("A sum over the sample has no meaning here.");
      const ends = [first ? this.resolve(first, indices) : ONE, last ? this.resolve(last, indices) : SIZE];
      return ["over", operation, index[1], ...ends, this.resolve(term, [...indices, index[1]])];
    }
  }

  function unknown(tree) {
    const name = spelling(tree);
    return new Unclear(name.includes("…") ? "Some of that notation has no meaning here." : `“${Writer.plainName(name)}” has no meaning here.`);
  }

  function called(name, operands) {
    const [fewest, most] = VOCABULARY.functions[name].arguments ?? [1, 1];
    if (operands.length < fewest || operands.length > most) {
      throw new Unclear(`${name} takes ${fewest === 1 ? "one value" : "two values"} in its brackets.`);
    }
    return ["call", name, ...operands];
  }

  return { Context, orNull, spelling, treeOf };
})();
