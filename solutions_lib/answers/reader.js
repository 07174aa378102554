// Reads a formula as students type it, into a tree of [operator, ...operands]. Nothing is evaluated as code.
const Reader = (() => {
  const MAX_LENGTH = 300;
  const GREEK = {
    α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", η: "eta", θ: "theta", λ: "lambda", μ: "mu",
    ν: "nu", π: "pi", ρ: "rho", σ: "sigma", τ: "tau", ψ: "psi", Φ: "Phi", Γ: "Gamma", "∞": "oo", "√": "sqrt",
  };
  const CONSTANTS = ["pi", "e", "oo", "inf", "infinity"];
  const FUNCTIONS = {
    exp: 1, log: 1, ln: 1, sqrt: 1, abs: 1, Phi: 1, erf: 1, gamma: 1, Gamma: 1, loggamma: 1, digamma: 1,
    trigamma: 1, logit: 1, factorial: 1, binomial: 2, choose: 2, chi2cdf: 2, min: 2, max: 2,
  };
  const CLOSERS = { "(": ")", "[": "]", "{": "}" };

  /** Input that gets a question and no mark. */
  class Unclear extends Error {}

  function normalise(text) {
    return text
      .replace(/⁻?[⁰¹²³⁴-⁹ⁿ]+/g, (power) => `^(${power})`)
      .replace(/x\u0304|x\u0305/gi, "xbar")
      .replace(/[Σ∑]\s*x(?:_?i|ᵢ)?(?![\w^])/g, "sx")
      .normalize("NFKC")
      .replace(/[−–—]/g, "-").replace(/\*\*/g, "^").replace(/[×·⋅]/g, "*").replace(/[÷⁄:]/g, "/")
      .replace(/[α-ωΦΓ∞√]/g, (letter) => GREEK[letter] ?? letter)
      .replace(/\\(?=[A-Za-z])|\$/g, "")
      .replace(/[xX]_?\{?\((n|1)\)\}?/g, (typed, rank) => (/_|^X/.test(typed) ? (rank === "n" ? "xmax" : "xmin") : typed))
      .replace(/[xX][-_ ]?bar/g, "xbar")
      .replace(/_\{(\w+)\}/g, "_$1")
      .replace(/(?:binom|C)(?=\([^()]*,)/g, "binomial")
      .replace(/psi['′](?=\()/g, "trigamma")
      .trim();
  }

  /** Letters split into known names, longest first, so that np is n times p. */
  function tokenise(text, symbols) {
    const names = [...symbols, ...Object.keys(FUNCTIONS), ...CONSTANTS].sort((a, b) => b.length - a.length);
    const patterns = names.map((name) => new RegExp(`^${[...name.replaceAll("_", "")].join("_?")}`));
    const tokens = [];
    for (let rest = text; (rest = rest.trimStart()); ) {
      const number = rest.match(/^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/);
      const index = patterns.findIndex((pattern) => pattern.test(rest));
      let typed = rest[0];
      if (number) {
        typed = number[0];
        tokens.push({ number: typed });
      } else if (index >= 0) {
        typed = rest.match(patterns[index])[0];
        tokens.push({ name: names[index], isSymbol: symbols.includes(names[index]) });
        if (tokens.at(-1).isSymbol && /^_?\d/.test(rest.slice(typed.length))) {
          throw new Unclear(`Is “${rest.match(/^\w+/)[0]}” a power or a product? Put in ^ or *.`);
        }
      } else if ("+-*/^!%,()[]{}|".includes(typed)) {
        tokens.push({ sign: typed });
      } else {
        const offset = text.length - rest.length;
        const word = text.slice(0, offset).match(/[A-Za-z]*$/)[0] + (rest.match(/^[A-Za-z]\w*/)?.[0] ?? "");
        throw new Unclear(`“${/[A-Za-z]/.test(typed) ? word : typed}” has no meaning here.`);
      }
      rest = rest.slice(typed.length);
    }
    return tokens;
  }

  function parse(text, symbols) {
    const tokens = tokenise(text, symbols);
    let at = 0;
    let insideBars = false;
    const take = (sign) => tokens[at]?.sign === sign && ++at;
    const opens = () => tokens[at]?.sign in CLOSERS;
    const startsFactor = () => tokens[at] && (!tokens[at].sign || opens() || (tokens[at].sign === "|" && !insideBars));
    const isFunction = () => tokens[at]?.name in FUNCTIONS && !tokens[at].isSymbol;

    function sum() {
      let tree = product();
      while (["+", "-"].includes(tokens[at]?.sign)) tree = [tokens[at++].sign, tree, product()];
      return tree;
    }

    function product() {
      let tree = signed();
      for (let divided = false; ; ) {
        if (take("*")) [tree, divided] = [["*", tree, signed()], false];
        else if (take("/")) [tree, divided] = [["/", tree, signed()], true];
        else if (!startsFactor()) return tree;
        else if (tokens[at].number && tokens[at - 1].number) throw new Unclear("Two numbers stand side by side. Is a sign missing?");
        else if (divided) {
          const [top, bottom, next] = [tree[1], tree[2], power()];
          const readings = [["/", top, ["*", bottom, next]], ["*", tree, next]].map((reading) => show(reading));
          throw new Unclear(`Do you mean ${readings[0]} or ${readings[1]}? Add brackets.`);
        } else tree = ["*", tree, power()];
      }
    }

    const signed = () => (take("-") ? ["neg", signed()] : take("+") ? signed() : power());

    function power() {
      let tree = atom();
      while (["!", "%"].includes(tokens[at]?.sign)) tree = [take("!") ? "factorial" : (at++, "%"), tree];
      if (!take("^")) return tree;
      const exponent = signed();
      // e^2t and e^-nt could each be read two ways, while θ^2(1-θ) and p^n(1-p) cannot.
      if (tree[1] === "e" && !tokens[at - 1].sign && tokens[at]?.name) {
        throw new Unclear("Where does the exponent of e end? Put it in brackets, or use exp(...).");
      }
      return ["^", tree, exponent];
    }

    function bracketed(count) {
      const closer = CLOSERS[tokens[at++].sign];
      const items = [sum()];
      while (take(",")) items.push(sum());
      if (!take(closer)) throw new Unclear(`A closing ${closer} is missing.`);
      if (items.length !== count) throw new Unclear(`Expected ${count === 1 ? "one value" : "two values"} in the brackets.`);
      return items;
    }

    function atom() {
      const token = tokens[at];
      if (!token) throw new Unclear("The formula ends too early.");
      if (opens()) return bracketed(1)[0];
      if (isFunction()) {
        at++;
        if (opens()) return [token.name, ...bracketed(FUNCTIONS[token.name])];
        const operand = FUNCTIONS[token.name] === 1 && power();
        if (!operand || (startsFactor() && !isFunction()) || (tokens[at]?.sign === "/" && token.name !== "sqrt")) {
          throw new Unclear(`What does ${token.name} apply to? Put that in brackets.`);
        }
        return [token.name, operand];
      }
      at++;
      if (token.sign === "|") {
        insideBars = true;
        const inner = sum();
        insideBars = false;
        if (take("|")) return ["abs", inner];
      }
      if (token.sign) throw new Unclear(`“${token.sign}” is out of place.`);
      return token.number ? ["number", token.number] : [token.isSymbol ? "symbol" : "constant", token.name];
    }

    const tree = sum();
    if (at < tokens.length) throw new Unclear(`“${tokens[at].sign}” is out of place.`);
    return tree;
  }

  function splitOutsideBrackets(text, separator) {
    const parts = [""];
    let depth = 0;
    for (const [index, character] of [...text].entries()) {
      depth += "([{".includes(character) - ")]}".includes(character);
      if (depth < 0) return [text];
      if (depth === 0 && separator(character, index)) parts.push("");
      else parts[parts.length - 1] += character;
    }
    return parts.map((part) => part.trim());
  }

  /** A comma is a decimal point only where it can be nothing else. */
  function withDecimalPoints(text) {
    const thousands = text.match(/(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)/)?.[0];
    if (/binomial|choose|chi2cdf|min\(|max\(/.test(text)) return text;
    if (thousands) {
      throw new Unclear(`Do you mean ${thousands.replace(",", ".")} or ${thousands.replace(",", "")}? Type it that way.`);
    }
    return text.replace(/(?<![\d.,])(\d+),(?=\d+(?![\d.,]))/g, "$1.");
  }

  const unlabelled = (text) => text.replace(/^[^=≈<>]*[=≈]/, "").trim();

  function entries(text, shape) {
    if (!shape.length) return [withDecimalPoints(unlabelled(text))];
    const inner = /^[[({\]].*[\])}[]$/s.test(text) ? [text.slice(1, -1), text] : [text];
    for (const body of inner) {
      const letters = [...body];
      const separators = [(c) => c === ";", (c, i) => c === "," && letters[i + 1] === " ", (c) => c === ","];
      const parts = separators.map((s) => splitOutsideBrackets(body, s)).find((p) => p.length === shape[0]);
      if (parts) return parts.flatMap((part) => entries(part, shape.slice(1)));
    }
    throw new Unclear(`Expected ${shape[0]} ${shape.length > 1 ? "rows" : "values"}, with a comma and a space between them.`);
  }

  /** One tree for each entry of an answer of the given shape. */
  function read(text, shape, symbols) {
    if (text.length > MAX_LENGTH) throw new Unclear(`That is longer than the limit of ${MAX_LENGTH} characters.`);
    let value = normalise(text);
    if (!symbols.includes("psi")) value = value.replace(/psi(?=\()/g, "digamma");
    if (value.split(/[=≈]/).length === 2) value = unlabelled(value);
    // "a to b" and "a < θ < b" are intervals.
    if (shape.length) value = value.replace(/\s(?:to|and)\s|[<≤][^<≤]*[<≤]/g, "; ");
    const around = shape.length === 1 && shape[0] === 2 && value.split(/±|\+\/-/);
    const texts = around?.length === 2
      ? ["-", "+"].map((sign) => `${withDecimalPoints(around[0])} ${sign} (${withDecimalPoints(around[1])})`)
      : entries(value, shape);
    return texts.map((entry) => parse(entry, symbols));
  }

  /** The tree as text, with every product and grouping explicit. */
  function show(tree, strength = 0) {
    const [operator, left, right] = tree;
    const wrap = (text, own) => (own < strength ? `(${text})` : text);
    switch (operator) {
      case "number": return left;
      case "symbol": case "constant":
        return left.replace(/^[a-z]+(?=\d*$)/, (name) => Object.keys(GREEK).find((letter) => GREEK[letter] === name) ?? name);
      case "+": case "-": return wrap(`${show(left, 1)} ${operator} ${show(right, 2)}`, 1);
      case "*": return wrap(`${show(left, left[0] === "/" ? 3 : 2)}·${show(right, 2)}`, 2);
      case "/": return wrap(`${show(left, 2)}/${show(right, 3)}`, 2);
      case "neg": return wrap(`-${show(left, 2)}`, 1);
      case "^": return wrap(`${show(left, 4)}^${show(right, 4)}`, 3);
      case "%": return `${show(left, 4)}%`;
      default: return `${operator}(${tree.slice(1).map((operand) => show(operand)).join(", ")})`;
    }
  }

  return { read, show, Unclear };
})();
