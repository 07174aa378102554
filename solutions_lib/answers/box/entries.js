// Reading one value in the shape that a box asks for: a single formula, an interval, a list or a matrix.
const Entries = (() => {
  const { Unclear } = Reader;
  const { holds, replaced } = Values;
  const INFINITY = ["constant", "oo"];
  const WHOLE_LINE = /^(?:R|\\mathbb\s*\{?R\}?|(?:all )?(?:the )?real(?:s| numbers| line))$/i;
  const DECIMAL_COMMA = /(?<![\d.,])(\d+),(?=\d+(?![\d.]|,\d))/g;
  const THOUSANDS = /(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)/;
  const isList = (tree) => tree[0] === "list";

  /** Takes a factor into the list that it multiplies, as in (n/σ²)·[[1, 0], [0, 2]]. */
  function distributed(tree) {
    const [kind, ...parts] = tree;
    if (!["list", "*", "/", "neg"].includes(kind)) return tree;
    const inner = parts.map(distributed);
    const place = kind === "list" || inner.filter(isList).length !== 1 ? -1 : inner.findIndex(isList);
    if (place < 0 || (kind === "/" && place === 1)) return [kind, ...inner];
    return ["list", ...inner[place].slice(1).map((item) => distributed([kind, ...inner.map((part, i) => (i === place ? item : part))]))];
  }

  /** The two ends of a formula with ± in it. A decreasing function, as in e^-(x ± d), swaps them. */
  function ends(tree) {
    const signed = (sign) => function change(part) {
      return part[0] === "±" && [sign, replaced(part[1], change), replaced(part[2], change)];
    };
    const both = ["-", "+"].map((sign) => replaced(tree, signed(sign)));
    return ["min", "max"].map((end) => ["call", end, ...both]);
  }

  function expected(shape) {
    if (!shape.length) return new Unclear("Expected one value.");
    return new Unclear(`Expected ${shape[0]} ${shape.length > 1 ? "rows" : "values"}, with a comma and a space between them.`);
  }

  function flattened(tree, shape) {
    if (!shape.length) {
      if (isList(tree) && tree.length === 2) return flattened(tree[1], shape); // A row of a column vector.
      const isPlural = (part) => part[0] !== "cases" && (["list", "±", "chain"].includes(part[0]) || part.some((p) => Array.isArray(p) && isPlural(p)));
      if (isPlural(tree)) throw expected(shape);
      return [tree];
    }
    if (shape[0] === 1 && !isList(tree)) return flattened(tree, shape.slice(1));
    if (isList(tree) && tree.length === 2 && shape[0] > 1) return flattened(tree[1], shape);
    if (!isList(tree) || tree.length !== shape[0] + 1) throw expected(shape);
    return tree.slice(1).flatMap((item) => flattened(item, shape.slice(1)));
  }

  /** The text with commas alone between its entries, and brackets around each row. */
  function withCommas(text, shape) {
    const spaced = (row) => (row.includes(",") ? row : row.trim().split(/\s+/).join(", "));
    if (shape.length && /^\[[-\d.e\s]+\]$/.test(text) && !/-\s/.test(text)) return `[${spaced(text.slice(1, -1))}]`; // As NumPy prints.
    if (shape.length < 2) return text.replace(/;|\s(?:to|and)\s/g, ",");
    if (!text.includes(";") || /^[^;]*\]\s*;/.test(text)) return text.replaceAll(";", ",");
    const rows = (body) => `[${body.split(";").map((row) => `[${spaced(row)}]`).join(", ")}]`;
    const bracketed = text.match(/\[([^[\]]*;[^[\]]*)\]/) ?? text.match(/^\(([^()]*;.*)\)$/);
    return bracketed ? text.replace(bracketed[0], () => rows(bracketed[1])) : rows(text);
  }

  function readPlainly(text, shape, context) {
    const listed = withCommas(text, shape);
    const bracketed = shape.length || listed.includes(",") ? Meaning.orNull(() => context.parse(`[${listed}]`)) : null;
    const shown = context.resolve(bracketed ?? context.parse(listed), []);
    const isInterval = shape.length === 1 && shape[0] === 2 && holds(shown, (part) => part[0] === "±");
    const trees = flattened(isInterval && !isList(shown) ? ["list", ...ends(shown)] : distributed(shown), shape);
    return { shown, trees };
  }

  /** Returns {shown, trees}: the tree as typed, and one tree for each entry. It throws Unclear. */
  function read(text, shape, context) {
    if (shape.length && WHOLE_LINE.test(text)) return listOf([["neg", INFINITY], INFINITY]);
    // A comma is a decimal point only where it can be nothing else.
    const pointed = text.replace(DECIMAL_COMMA, "$1.");
    const plain = pointed === text ? null : Meaning.orNull(() => readPlainly(text, shape, context));
    if (plain) return plain;
    const value = readPlainly(pointed, shape, context);
    const thousands = !text.includes(";") && text.match(THOUSANDS)?.[0];
    if (thousands) throw new Unclear(`Do you mean ${thousands.replace(",", ".")} or ${thousands.replace(",", "")}? Type it that way.`);
    return value;
  }

  const listOf = (trees) => ({ shown: ["list", ...trees], trees });
  /** The interval between two trees, either of which may be missing. */
  const between = (low, high) => listOf([low ?? ["neg", INFINITY], high ?? INFINITY]);

  return { read, listOf, between };
})();
