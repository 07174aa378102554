// The one reader of what people write: the book's LaTeX, a reader's homework, and the answer boxes.
// Options, each of which may be left out:
//   names      names that stand for values, so that sx is one name and n(x) is a product
//   callables  trees of names that stand for functions, so that K(η + s) is no product
//   latex      true for text that MathJax shows: each letter is a name, and x^12 is x¹ times 2
//   phiIsCdf   true where a typed phi(z) means Φ(z)
const Reader = (() => {
  const { Unclear } = Tokens;
  const { Parser, RELATIONS, CLOSERS } = Grammar;
  const functions = Object.fromEntries(
    Object.entries(VOCABULARY.functions).flatMap(([name, { aliases = [] }]) => [name, ...aliases].map((spelling) => [spelling, name])),
  );
  const DEFAULTS = { functions, names: [], callables: [], latex: false };
  const isSign = (token, ...values) => token?.kind === "sign" && values.includes(token.value);
  const oneOf = (signs) => (token) => token?.kind === "sign" && signs.has(token.value);
  const joins = oneOf(new Set([...RELATIONS, "+", "-", "*", "/"]));
  const opens = oneOf(new Set([...CLOSERS.keys(), "cases", "matrix"]));

  const scan = (typed, given = {}) => Tokens.scan(typed, { ...DEFAULTS, ...given });

  /** The tree of one formula or relation. It throws Unclear. */
  function tree(typed, given = {}) {
    const options = { ...DEFAULTS, ...given };
    const { text, tokens } = Tokens.scan(typed, options);
    const parser = new Parser(tokens.filter((token) => !isSign(token, "line", "gap")), text, options);
    const result = parser.relation();
    parser.take(".");
    if (parser.token) throw parser.outOfPlace();
    return result;
  }

  /** Rows of tokens, each with the note that follows its &&. Brackets hold a row together. */
  function rowsOf(tokens) {
    const rows = [{ main: [], note: [] }];
    let [depth, target] = [0, rows[0].main];
    for (const token of tokens) {
      depth += opens(token) - isSign(token, ")", "]", "}", "⟩", "⌋", "⌉", "end");
      if (depth <= 0 && isSign(token, "row", "line")) {
        rows.push({ main: (target = []), note: [] });
        depth = 0;
      } else if (depth <= 0 && isSign(token, "&&")) target = rows.at(-1).note;
      else if (!(depth > 0 ? isSign(token, "line", "gap") : isSign(token, "&"))) {
        target.push({ ...token, isOuter: depth <= 0, row: rows.length - 1 });
      }
    }
    return rows;
  }

  /** Splits where one statement ends. `lead` holds the words or the arrow before each. */
  function split(tokens) {
    const clauses = [{ lead: "", tokens: [] }];
    const meaningful = (from) => tokens.slice(from).find((token) => !isSign(token, "gap"));
    for (const [index, token] of tokens.entries()) {
      const clause = clauses.at(-1);
      const isGap = isSign(token, "gap");
      const next = isGap && meaningful(index + 1);
      const startsAnew = isSign(clause.tokens.at(-1), ",");
      if (isGap && !startsAnew && (joins(next) || joins(clause.tokens.at(-1)))) continue;
      if (isGap || (token.isOuter && (token.kind === "words" || isSign(token, ";", ".", "⇒", "⇔", "colon")))) {
        const lead = token.kind === "words" || isSign(token, "⇒", "⇔", "colon") ? token.value : "";
        if (clause.tokens.length) clauses.push({ lead, tokens: [] });
        else clause.lead = `${clause.lead} ${lead}`.trim();
      } else clause.tokens.push(token);
    }
    return clauses.filter((clause) => clause.tokens.length);
  }

  function parseClause({ lead, tokens }, isNote, text, options) {
    const lineOf = (token) => text.slice(0, token.start).split("\n").length - 1;
    const parser = new Parser(tokens, text, options);
    const source = text.slice(tokens[0].start, tokens.at(-1).end);
    const clause = { lead, isNote, source, line: lineOf(tokens[0]), row: tokens[0].row, items: [], error: "" };
    try {
      do {
        const spans = [];
        const item = { tree: parser.relation(spans) };
        item.members = spans.map(([first, last]) => {
          const token = parser.tokens[first];
          return { source: parser.source(first, last), line: lineOf(token), row: token.row };
        });
        clause.items.push(item);
      } while (parser.take(",") && parser.token);
      if (parser.token) throw parser.outOfPlace();
    } catch (error) {
      if (!(error instanceof Unclear)) throw error;
      Object.assign(clause, { items: [], error: error.message });
    }
    return clause;
  }

  /** A row that starts with a minus sign starts anew if it holds a relation of its own. */
  function continues(row) {
    const [first, ...rest] = row.filter((token) => !isSign(token, "gap"));
    return joins(first) && !(isSign(first, "-") && rest.some((token) => token.isOuter && isSign(token, ...RELATIONS)));
  }

  /**
   * A derivation as clauses: {lead, isNote, source, line, row, error, items}. Commas divide the items,
   * each {tree, members}, and a member is {source, line, row}. A row that starts with a relation goes on
   * from the one above. A clause that cannot be read has an error, and the others are read all the same.
   */
  function clauses(typed, given = {}) {
    const options = { ...DEFAULTS, ...given };
    let scanned;
    try {
      scanned = Tokens.scan(typed, options);
    } catch (error) {
      if (!(error instanceof Unclear)) throw error;
      return [{ lead: "", isNote: false, source: typed, line: 0, row: 0, items: [], error: error.message }];
    }
    const rows = rowsOf(scanned.tokens);
    const main = rows.flatMap((row, index) => {
      const goesOn = continues(row.main) || joins(rows[index - 1]?.main.at(-1));
      return goesOn || !row.main.length ? row.main : [{ kind: "sign", value: ";", isOuter: true }, ...row.main];
    });
    return [
      ...split(main).map((clause) => parseClause(clause, false, scanned.text, options)),
      ...rows.flatMap((row) => split(row.note)).map((clause) => parseClause(clause, true, scanned.text, options)),
    ];
  }

  return { scan, tree, clauses, Unclear };
})();
