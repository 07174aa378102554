// Turns tokens into a tree of [kind, ...parts]. Nothing is evaluated. A part that is an array is a tree.
//
//   ["number", "0.05"]  ["name", "theta"]  ["code", "level"]  ["none"]  ["dots"]
//   ["sub", base, index]  ["order", base, rank]  ["sup", base, step]  ["prime", base]
//   ["accent", "bar" | "hat" | "tilde" | "star" | "inverse", base]
//   ["+" | "-" | "±" | "*" | "/" | "^" | "or" | "without", left, right]  ["neg" | "%", value]
//   ["call", function of the vocabulary, ...arguments]      ["apply", name, ...arguments], for any other
//   ["given", ";" | "|", list, list], the one argument of f(x; θ) or P(A | B)
//   ["over", "sum" | "prod" | "mean" | "median" | "max" | "min" | "lim", below, above, body]
//   ["integral", variable, low, high, body]  ["between", body, low, high]  ["derivative", body, ...variables]
//   ["list", brackets, ...items]  ["cases", ...lists of a value and its condition]  ["chain", "= <", ...members]
const Grammar = (() => {
  const { Unclear } = Tokens;
  const MAX_DEPTH = 40;
  const RELATIONS = new Set(["=", "≈", "<", ">", "≤", "≥", "≠", "∝", "→", "→d", "→p", "∈", "∉", "~", "↦"]);
  const CLOSERS = new Map([["(", ")]"], ["[", "])"], ["{", "}"], ["⟨", "⟩"], ["⌊", "⌋"], ["⌈", "⌉"]]);
  const STARTERS = new Set([...CLOSERS.keys(), "frac", "binom", "brace", "cases", "matrix", "…", "∂"]);
  const NAMED = new Set(["name", "sub", "order", "sup", "accent", "prime"]);
  const NONE = ["none"];
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const isName = (tree, name) => tree[0] === "name" && tree[1] === name;
  const root = (tree) => (tree[0] === "name" ? tree[1] : root(tree[0] === "accent" ? tree[2] : tree[1]));
  const factors = (tree) => (tree[0] === "*" ? [...factors(tree[1]), ...factors(tree[2])] : [tree]);
  const multiplied = (parts) => parts.reduce((a, b) => ["*", a, b]);
  const unpowered = (tree) => (tree[0] === "^" ? tree[1] : tree);

  class Parser {
    constructor(tokens, text, options) {
      Object.assign(this, { tokens: [...tokens], text, options, at: 0, depth: 0, bars: 0, integrals: [], groups: new Map() });
    }

    get token() { return this.tokens[this.at]; }
    sees(...signs) { return this.token?.kind === "sign" && signs.includes(this.token.value); }
    take(sign) { return this.sees(sign) && ++this.at; }
    source(first, last = this.at) { return this.text.slice(this.tokens[first].start, this.tokens[last - 1].end); }
    touches() { return this.token?.start === this.tokens[this.at - 1].end; }

    outOfPlace() {
      if (!this.token) return new Unclear("The formula ends too early.");
      return new Unclear(`“${this.source(this.at, this.at + 1).trim() || "A line end"}” is out of place.`);
    }

    /** A value, or values joined by relations. Each member's tokens are noted in `spans`. */
    relation(spans = []) {
      const [members, signs] = [[], []];
      for (;;) {
        const first = this.at;
        members.push(this.sum());
        spans.push([first, this.at]);
        if (this.token?.kind !== "sign" || !RELATIONS.has(this.token.value)) break;
        signs.push(this.tokens[this.at++].value);
      }
      return signs.length ? ["chain", signs.join(" "), ...members] : members[0];
    }

    sum() {
      let tree = this.product();
      while (this.sees("+", "-", "±", "or", "without")) tree = [this.tokens[this.at++].value, tree, this.product()];
      return tree;
    }

    /** Whether a bar opens an absolute value. If it has no partner in its brackets, it says "given". */
    barOpens() {
      let [depth, later] = [0, 0];
      for (const { kind, value } of this.tokens.slice(this.at + 1)) {
        if (kind !== "sign") continue;
        depth += CLOSERS.has(value) - [")", "]", "}", "⟩", "⌋", "⌉"].includes(value);
        if (depth < 0) break;
        later += !depth && value === "|";
      }
      return !this.bars && later % 2 === 1;
    }

    startsFactor() {
      if (!this.token || this.token.kind === "words") return false;
      return this.token.kind !== "sign" || STARTERS.has(this.token.value) || (this.sees("|") && this.barOpens());
    }

    seesDifferential() {
      const [letter, variable] = this.tokens.slice(this.at, this.at + 2);
      return this.integrals.length > 0 && letter?.value === "d" && variable?.kind === "name";
    }

    /** `stops` ends the product early. So does an integral's differential. */
    product(stops = () => false) {
      const first = this.at;
      let tree = this.signed();
      for (let slash = null; !stops(); ) {
        if (this.seesDifferential()) return this.differential() && tree;
        if (this.take("*")) [tree, slash] = [["*", tree, this.signed()], null];
        else if (this.take("/")) [slash, tree] = [this.at, this.slashed(tree)];
        else if (!this.startsFactor()) break;
        else if (this.token.kind === "number" && this.tokens[this.at - 1].kind === "number" && !this.endsScript) {
          throw new Unclear("Two numbers stand side by side. Is a sign missing?");
        } else if (slash && this.token.kind === "operator" && !this.touches()) {
          [tree, slash] = [["*", tree, this.power()], null]; // Nobody means 1/n Σx as 1/(nΣx).
        } else if (slash) {
          const [top, bottom, next] = [this.source(first, slash - 1), this.source(slash), this.at];
          this.power();
          const last = this.source(next);
          throw new Unclear(`Do you mean ${top}/(${bottom}·${last}) or (${top}/${bottom})·${last}? Add brackets.`);
        } else tree = ["*", tree, this.power()];
      }
      return tree;
    }

    get endsScript() { return this.scriptEnd === this.at; }

    slashed(top) {
      const [lead, variable] = this.tokens.slice(this.at, this.at + 2);
      const parts = factors(top);
      const start = ["d", "∂"].includes(lead?.value) ? parts.findLastIndex((part) => isName(unpowered(part), lead.value)) : -1;
      if (start < 0 || variable?.kind !== "name" || this.options.names.includes(lead.value)) return ["/", top, this.signed()];
      return multiplied([...parts.slice(0, start), this.quotient(multiplied(parts.slice(start)), ["*", this.atom(true), this.power()])]);
    }

    /** A fraction, or Leibniz's notation for a derivative. */
    quotient(top, bottom) {
      const [[lead, ...body], below] = [factors(top), factors(bottom)];
      const sign = ["d", "∂"].find((letter) => isName(unpowered(lead), letter) && !this.options.names.includes(letter));
      if (!sign || below.length % 2 || !below.every((part, i) => i % 2 || isName(part, sign))) return ["/", top, bottom];
      const variables = below.filter((_, i) => i % 2).flatMap((part) => {
        const isRepeated = part[0] === "^" && lead[0] === "^" && part[2][0] === "number" && part[2][1].length === 1;
        return isRepeated ? Array(Number(part[2][1])).fill(part[1]) : [part];
      });
      if (lead[0] === "^" && !NAMED.has(lead[2][0]) && !same(lead[2], ["number", `${variables.length}`])) {
        throw new Unclear("The order of the derivative is not the same above and below the line.");
      }
      return ["derivative", body.length ? multiplied(body) : this.product(), ...variables];
    }

    signed() {
      if (this.take("±")) return ["±", ["number", "0"], this.nested(() => this.signed())];
      const sign = this.take("-") ? "-" : this.take("+");
      if (!sign) return this.power();
      const value = this.nested(() => this.signed());
      return sign === "-" ? ["neg", value] : value;
    }

    nested(read) {
      if (++this.depth > MAX_DEPTH) throw new Unclear(`That is nested more than ${MAX_DEPTH} levels deep, which is the limit.`);
      const tree = read();
      this.depth--;
      return tree;
    }

    /** What LaTeX takes as one argument: a group, or else a single character. */
    argument() {
      const token = this.token;
      if (token?.kind === "number" && token.value.length > 1) {
        const [digit, rest] = [{ value: token.value[0], end: token.start + 1 }, { value: token.value.slice(1), start: token.start + 1 }];
        this.tokens.splice(this.at, 1, { ...token, ...digit }, { ...token, ...rest });
      }
      const tree = this.nested(() => this.atom(true));
      this.scriptEnd = this.at;
      return tree;
    }

    script() {
      return this.options.latex || this.token?.kind !== "number" ? this.argument() : this.atom();
    }

    exponent(base) {
      const isBeforeSubscript = this.token?.kind === "number" && this.tokens[this.at + 1]?.value === "_"; // σ^2_0
      if (this.options.latex || this.sees("{") || isBeforeSubscript) return this.script();
      const isLatex = this.text[this.token?.start] === "\\";
      const exponent = isLatex ? this.argument() : this.nested(() => this.signed());
      // e^2t and e^-nt could each be read two ways, while θ^2(1-θ) and p^n(1-p) cannot.
      if (isName(base, "e") && !isLatex && this.tokens[this.at - 1].kind !== "sign" && this.token?.kind === "name" && !this.seesDifferential()) {
        throw new Unclear("Where does the exponent of e end? Put it in brackets, or use exp(...).");
      }
      return exponent;
    }

    /** Takes the tokens if they come next, bare or in braces. */
    takeRun(...values) {
      const run = [["{", ...values, "}"], values].find((r) => r.every((value, i) => this.tokens[this.at + i]?.value === value));
      return run && (this.at += run.length);
    }

    power() {
      let tree = this.nested(() => this.atom());
      for (;;) {
        if (this.take("!")) tree = ["call", "factorial", tree];
        else if (this.take("%")) tree = ["%", tree];
        else if (this.take("_")) tree = this.lowered(tree);
        else if (!this.take("^")) return tree;
        else if (this.takeRun("top")) tree = ["apply", ["name", "transpose"], tree];
        else tree = ["^", tree, this.exponent(tree)];
      }
    }

    /** A subscript after a power, as in χ²₁, or after a bracket: its limits, or an entry. */
    lowered(tree) {
      const isBracketed = this.tokens[this.at - 2].value === ")"; // (I^{-1})_{22} is an entry of the inverse.
      if (tree[0] === "^" && NAMED.has(tree[1][0]) && !isBracketed) return ["^", this.subscripted(tree[1]), tree[2]];
      const low = this.script();
      return this.take("^") ? ["between", tree, low, this.script()] : ["sub", tree, low];
    }

    subscripted(base) {
      const opensRound = (offset) => this.tokens[this.at + offset]?.value === "(";
      const isRank = /^[xy]$/i.test(root(base)) && (opensRound(0) || (this.sees("{") && opensRound(1)));
      return [isRank ? "order" : "sub", base, this.script()];
    }

    /** A name with all that decorates it, and with its arguments if it is a function. */
    named(base) {
      let tree = base;
      if (!this.options.latex && this.token?.kind === "number" && this.touches() && /^\d+$/.test(this.token.value)) {
        tree = ["sub", tree, this.atom()];
      } else if (!this.options.latex && /^[xX]$/.test(base[1]) && this.token?.value === "i" && this.touches()) {
        tree = ["sub", tree, this.atom(true)];
      }
      for (;;) {
        const at = this.at;
        if (this.take("_")) tree = this.subscripted(tree);
        else if (this.take("'")) tree = ["prime", tree];
        else if (!this.take("^")) break;
        else if (this.takeRun("*")) tree = ["accent", "star", tree];
        else if (this.takeRun("'")) tree = ["prime", tree];
        else if (this.options.latex && /^\{\([^()]*\)\}/.test(this.text.slice(this.token?.start))) tree = ["sup", tree, this.script()];
        else if (this.isFunction(tree) && this.takeRun("-", "1") && this.sees("(")) tree = ["accent", "inverse", tree];
        else {
          this.at = at;
          break;
        }
      }
      return this.applied(tree);
    }

    isFunction(tree) {
      const isKnown = (known) => same(known, tree) || (tree[0] === "sub" && same(known, ["family", tree[1]]));
      if (tree[0] === "prime" || tree[1] === "inverse" || this.options.callables.some(isKnown)) return true;
      const name = root(tree);
      return !this.options.names.includes(name) && (Tokens.STATISTICS.has(name) || ["Phi", "Gamma", "ell"].includes(name));
    }

    /** p(1 - p) is a product. Nobody writes one as g(x) or f(x; θ). */
    applied(head) {
      const [name, at, isFunction] = [root(head), this.at, this.isFunction(head)];
      if (isFunction && name === "E" && this.sees("|") && this.barOpens()) return ["apply", head, this.power()];
      const isValue = !isFunction && head[0] === "name" && this.options.names.includes(name);
      if (isValue && !(Object.hasOwn(this.options.functions, name) && this.holdsSeveral())) return head;
      const takesAnyBrackets = Tokens.STATISTICS.has(name) ? isFunction : !this.options.latex && ["Phi", "Gamma", "gamma"].includes(name);
      if (!(this.sees("(") || (takesAnyBrackets && this.sees("[", "⟨", "{")))) return head;
      const { items } = this.bracketed();
      const special = this.specialFunction(head, items);
      if (special) return special;
      const [first] = items;
      if (isFunction || items.length > 1 || NAMED.has(first[0]) || ["number", "given", "chain"].includes(first[0])) {
        return ["apply", head, ...items];
      }
      this.at = at;
      return head;
    }

    /** Whether brackets with a comma come next, so that beta(a, b) is the function even where β is a name. */
    holdsSeveral() {
      const at = this.at;
      const count = this.sees("(") ? this.bracketed().items.length : 0;
      this.at = at;
      return count > 1;
    }

    /** The letters that stand for a function of the vocabulary, or for an order statistic. */
    specialFunction(head, items) {
      if (this.options.callables.some((known) => NAMED.has(known[0]) && root(known) === root(head))) return null;
      const primes = (tree) => (tree[0] === "prime" ? 1 + primes(tree[1]) : 0);
      const name = root(head);
      if (name === "psi" && (head[0] === "name" || primes(head))) {
        return primes(head) ? ["call", "polygamma", ["number", `${primes(head)}`], ...items] : ["call", "digamma", ...items];
      }
      if (head[0] !== "name") return null;
      if (/^[xX]$/.test(name) && items.length === 1 && ["1", "n"].includes(items[0][1])) return ["order", head, items[0]];
      if (items.length === 2 && name === "C") return ["call", "binomial", ...items];
      const spelling = name === "phi" && !this.options.latex && this.options.phiIsCdf ? "Phi" : name;
      const known = Object.hasOwn(this.options.functions, spelling) && this.options.functions[spelling];
      const isLetter = (name === "beta" && items.length !== 2) || (name === "gamma" && this.options.latex);
      return known && !isLetter ? ["call", known, ...items] : null;
    }

    /** The items in the next brackets. Those after a semicolon or a bar make one "given" with the rest. */
    bracketed() {
      // Brackets are read once, or deciding between a call and a product would double the work at each depth.
      const opener = this.token;
      if (!this.groups.has(opener)) this.groups.set(opener, { ...this.readBrackets(), end: this.at });
      this.at = this.groups.get(opener).end;
      return this.groups.get(opener);
    }

    readBrackets() {
      const [opener, bars] = [this.tokens[this.at++].value, this.bars];
      const takeWord = (word) => this.token?.kind === "words" && this.token.value === word && ++this.at;
      const item = () => {
        const tree = this.relation();
        if (this.take("choose")) return ["call", "binomial", tree, this.sum()];
        return takeWord("or") ? ["or", tree, this.nested(item)] : tree;
      };
      const list = () => {
        const items = [item()];
        while (this.take(",") || takeWord("and")) items.push(item());
        return items;
      };
      this.bars = 0;
      let items = list();
      for (let sign; (sign = this.take(";") ? ";" : this.take("given") || this.take("|") || this.take("colon") || takeWord("given") ? "|" : ""); ) {
        items = [["given", sign, ["list", "", ...items], ["list", "", ...list()]]];
      }
      this.bars = bars;
      const closers = [...CLOSERS.get(opener)].slice(0, items.length === 2 ? 2 : 1);
      if (!this.sees(...closers)) throw this.token ? this.outOfPlace() : new Unclear(`A closing ${closers[0].replace("⟩", "}")} is missing.`);
      return { items, brackets: opener + this.tokens[this.at++].value };
    }

    group() {
      const { items, brackets } = this.bracketed();
      if (brackets === "⌊⌋" || brackets === "⌈⌉") return ["call", brackets === "⌊⌋" ? "floor" : "ceiling", ...items];
      return items.length === 1 ? items[0] : ["list", brackets.replace("⟨⟩", "{}"), ...items];
    }

    /** log x, log(x), log²x, log₂x and √x. */
    call() {
      const [first, name] = [this.at, this.tokens[this.at++].value];
      if (name === "sqrt" && this.text[this.tokens[first].start] === "\\") {
        const degree = this.sees("[") && this.group();
        return degree ? ["^", this.argument(), ["/", ["number", "1"], degree]] : ["call", name, this.sees("(") ? this.group() : this.argument()];
      }
      if (name === "indicator") return ["apply", ["name", name], ...(this.take("_"), this.sees(...CLOSERS.keys()) ? this.bracketed().items : [this.power()])];
      const [base, power] = [name === "log" && this.take("_") && this.script(), this.take("^") && this.script()];
      const items = this.sees("(", "[", "{", "⟨") ? this.bracketed().items : [this.bareOperand(name)];
      const operands = items.length === 1 && items[0][0] === "list" ? items[0].slice(2) : items; // SymPy writes f{(a, b)}.
      const tree = base ? ["/", ["call", name, ...operands], ["call", name, base]] : ["call", name, ...operands];
      return power ? ["^", tree, power] : tree;
    }

    bareOperand(name) {
      const operand = this.startsFactor() && this.power();
      const continues = this.startsFactor() && !["function", "operator"].includes(this.token.kind) && !this.seesDifferential();
      if (!operand || continues || (this.sees("/") && name !== "sqrt")) {
        throw new Unclear(`What does ${name} apply to? Put that in brackets.`);
      }
      return operand;
    }

    limits() {
      let [below, above] = [NONE, NONE];
      for (let i = 0; i < 2; i++) {
        if (this.take("_")) below = this.script();
        else if (this.take("^")) above = this.script();
      }
      return [below, above];
    }

    /** Σ takes the whole term that follows. Typed as a function, sum(...) takes its brackets alone. */
    operator() {
      const { value: name, isSpelt } = this.tokens[this.at++];
      const isCalled = this.sees("(") && this.touches() && isSpelt;
      const [below, above] = this.limits();
      if (name === "int") return this.integral(below, above);
      if (isCalled || (["max", "min"].includes(name) && below === NONE && this.sees("(", "⟨", "{"))) {
        const { items } = this.bracketed();
        if (items.length > 1) return ["max", "min"].includes(name) ? ["call", name, ...items] : this.summedAsInSymPy(name, items);
        if (name === "sum" && this.sees("^") && "+-".includes(items[0][0])) {
          throw new Unclear("Does the power belong to each term or to the sum? Write sum((...)^2) or (sum(...))^2.");
        }
        return ["over", name, NONE, NONE, items[0]];
      }
      const startsAnother = () => name !== "lim" && this.tokens[this.at + this.sees("*", "/")]?.kind === "operator";
      return ["over", name, below, above, this.product(name === "sum" ? () => this.sees("/") && startsAnother() : startsAnother)];
    }

    /** Sum(term, (i, 1, n)) */
    summedAsInSymPy(name, [body, range, ...others]) {
      if (others.length || range[0] !== "list" || range.length !== 5) throw new Unclear(`${name} takes one term, as in ${name}(x).`);
      return ["over", name, ["chain", "=", range[2], range[3]], range[4], body];
    }

    differential() {
      this.at++;
      const variable = this.atom(true);
      this.integrals.at(-1).variable = this.take("_") ? this.subscripted(variable) : variable;
      return ["number", "1"];
    }

    integral(low, high) {
      this.integrals.push({});
      const body = this.product(() => this.integrals.at(-1).variable);
      const { variable } = this.integrals.pop();
      if (!variable) throw new Unclear("The integral needs a differential, such as dx, and brackets around a sum.");
      return ["integral", variable, low, high, body];
    }

    /** The rows of a matrix, or of a definition by cases. */
    rows(isCases) {
      const rows = [];
      while (!this.take("end")) {
        const cells = [];
        while (!this.take("row") && !this.sees("end")) {
          const isFiller = this.sees("&", ",", ".", "line", "gap") || this.token?.kind === "words";
          if (isFiller) this.at++;
          else cells.push(this.relation());
        }
        rows.push(["list", "[]", ...cells]);
      }
      return isCases ? ["cases", ...rows] : ["list", "[]", ...rows];
    }

    /** `isBare` leaves what follows a name alone, as in the x of \frac x(1 - p). */
    atom(isBare = false) {
      const token = this.token;
      if (!token || token.kind === "words") throw this.outOfPlace();
      if (this.seesDifferential()) return this.differential();
      if (token.kind === "function") return this.call();
      if (token.kind === "operator") return this.operator();
      if (this.sees(...CLOSERS.keys())) return this.group();
      if (token.kind === "sign" && !STARTERS.has(token.value) && token.value !== "|") throw this.outOfPlace();
      this.at++;
      if (token.kind === "number" || token.kind === "code") return [token.kind, token.value];
      if (token.kind !== "sign") {
        const name = token.kind === "name" ? ["name", token.value] : accented(token.value, this.argument());
        if (token.value === "det") return ["apply", name, this.power()];
        return isBare || name[0] === "over" ? name : this.named(name);
      }
      switch (token.value) {
        case "frac": return this.quotient(this.argument(), this.argument());
        case "binom": return ["call", "binomial", this.argument(), this.argument()];
        case "brace": return [this.argument(), this.limits()][0];
        case "cases": case "matrix": return this.rows(token.value === "cases");
        case "…": return ["dots"];
        case "∂": return this.take("_") ? [this.script(), this.product()].reduce((by, body) => ["derivative", body, by]) : ["name", "∂"];
      }
      this.bars++;
      const inner = this.sum();
      this.bars--;
      if (!this.take("|")) throw new Unclear("A closing | is missing.");
      return ["call", "abs", inner];
    }
  }

  /** The accent goes on the letter itself, wherever the braces were put. A bar over more is a mean. */
  function accented(accent, tree) {
    if (accent === "bar" && !NAMED.has(tree[0])) return ["over", "mean", NONE, NONE, tree];
    if (tree[0] === "sub" || tree[0] === "^") return [tree[0], accented(accent, tree[1]), tree[2]];
    if (!NAMED.has(tree[0])) throw new Unclear(`A ${accent} belongs on one letter.`);
    return ["accent", accent, tree];
  }

  return { Parser, RELATIONS, CLOSERS };
})();
