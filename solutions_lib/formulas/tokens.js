// Splits mathematics into tokens. LaTeX, Unicode and plain typing give the same ones.
// A token is {kind, value, start, end}; its kind is number, name, function, operator, accent, words or sign.
const Tokens = (() => {
  /** Input that cannot be read, or that has two readings. Its message asks or explains. */
  class Unclear extends Error {}

  const table = (entries) => new Map(Object.entries(entries));
  const GREEK = table({
    α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", ζ: "zeta", η: "eta", θ: "theta", κ: "kappa",
    λ: "lambda", μ: "mu", ν: "nu", ξ: "xi", π: "pi", ρ: "rho", σ: "sigma", τ: "tau", φ: "phi", χ: "chi", ψ: "psi",
    ω: "omega", Γ: "Gamma", Δ: "Delta", Θ: "Theta", Λ: "Lambda", Φ: "Phi", Ψ: "Psi", Ω: "Omega", ℓ: "ell",
  });
  const LETTERS = new Set([...GREEK.values(), "Sigma"]);
  const SIGNS = table({
    "<=": "≤", ">=": "≥", "=<": "≤", "==": "=", "+-": "±", "+/-": "±", "**": "^", "->": "→", "=>": "⇒", "<=>": "⇔",
    "~=": "≈", "−": "-", "–": "-", "—": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "⁄": "/", "′": "'",
    "’": "'", "∣": "|", "⩽": "≤", "⩾": "≥", "⟹": "⇒", "...": "…", "&&": "&&", "\\\\": "row", "\\{": "⟨", "\\}": "⟩",
    "\\%": "%", "\\|": "|", ":=": "=", "∩": ",",
  });
  const COMMAND_SIGNS = table({
    le: "≤", leq: "≤", leqslant: "≤", ge: "≥", geq: "≥", geqslant: "≥", lt: "<", gt: ">", ne: "≠", neq: "≠",
    approx: "≈", propto: "∝", to: "→", rightarrow: "→", longrightarrow: "→", downarrow: "→", uparrow: "→",
    in: "∈", notin: "∉", sim: "~", mapsto: "↦", equiv: "=", coloneqq: "=", pm: "±", cdot: "*", times: "*", ast: "*",
    div: "/", mid: "given", vert: "|", lvert: "|", rvert: "|", dots: "…", ldots: "…", cdots: "…", colon: "colon",
    quad: "gap", qquad: "gap", implies: "⇒", Rightarrow: "⇒", Longrightarrow: "⇒", iff: "⇔", Leftrightarrow: "⇔",
    Longleftrightarrow: "⇔", cap: ",", cup: "or", setminus: "without", partial: "∂", prime: "'", top: "top",
    frac: "frac", tfrac: "frac", dfrac: "frac", binom: "binom", tbinom: "binom", dbinom: "binom", choose: "choose",
    underbrace: "brace", overbrace: "brace", lfloor: "⌊", rfloor: "⌋", lceil: "⌈", rceil: "⌉", lbrace: "⟨", rbrace: "⟩",
  });
  const ACCENTS = table({ bar: "bar", overline: "bar", hat: "hat", widehat: "hat", tilde: "tilde", widetilde: "tilde" });
  const COMBINING = table({ "\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde" });
  const OPERATORS = table({
    sum: "sum", Σ: "sum", "∑": "sum", prod: "prod", product: "prod", Π: "prod", "∏": "prod", mean: "mean", avg: "mean",
    average: "mean", median: "median", int: "int", "∫": "int", lim: "lim", max: "max", sup: "max", min: "min", inf: "min",
  });
  // Names that always take an argument, by their spellings in small letters.
  const STATISTICS = table({
    var: "Var", cov: "Cov", corr: "Corr", mse: "MSE", bias: "bias", sd: "sd", pr: "P", prob: "P", diag: "diag", det: "det",
  });
  const CONNECTIVES = /^(?:and|or|so|then|thus|hence|therefore|where|when|whenever|for|if|let|since|with|as|to|otherwise|else|that is|given)(?![A-Za-z])/;
  const IGNORED = new RegExp(
    String.raw`^(?:\\(?:left|right)\.|\\(?:left|right|middle|[bB]igg?[lrm]?|textstyle|displaystyle|limits|nolimits|nonumber|notag|` +
    String.raw`mathopen|mathclose|boxed|math(?:bb|bf|cal|it)(?!\s*(?:\{\w\}|[1RZ]))|boldsymbol)(?![a-zA-Z])|` +
    String.raw`\\(?:tag|label|phantom)\*?\{[^{}]*\}|\\(?:begin|end)\{(?:aligned|align|gathered|gather|split|equation)\*?\}|` +
    String.raw`\\[,;:!\s()[\]]|\{\}|[$\u200b\ufeff]|[^\S\n])`,
  );
  const SPELT_ACCENT = /(?<!\\[a-zA-Z]*|al(?=phat))(theta|lambda|alpha|beta|sigma|mu|tau|eta|psi|[A-Za-zα-ω])[-_ ]?(bar|hat)/g;
  const RAISED = /[⁰¹²³⁴-⁹⁺⁻ⁿ⁽⁾]+/g;
  const LOWERED = /[₀-₉₊₋₍₎ᵢⱼₖₙₘ]+/g;

  /** The same text in fewer characters. Line ends stay, so that tokens keep their lines. */
  function normalise(text) {
    return text
      .replace(/\r\n?/g, "\n")
      .replace(RAISED, (power) => `^{${power}}`)
      .replace(LOWERED, (index) => `_{${index}}`)
      .replaceAll("ℓ", "\\ell ")
      .normalize("NFKD")
      .replaceAll("=\u0338", "≠")
      .replace(/([A-Za-zα-ω])([\u0302-\u0305])/g, (_, letter, mark) => `\\${COMBINING.get(mark)} ${letter}`);
  }

  function command(rest, options) {
    const take = (pattern, token) => {
      const match = rest.match(pattern);
      return match && [match[0].length, ...token(match)];
    };
    const special =
      take(/^\\(?:mathbf|mathbb|mathbbm)\s*(?:\{1\}|1)/, () => ["function", "indicator"]) ??
      take(/^\\math(?:bb|bf|cal|it)\s*\{([A-QS-Ya-z])\}/, (m) => ["name", m[1]]) ??
      take(/^\\mathbb\s*(?:\{([RZ])\}|([RZ]))/, (m) => ["name", (m[1] ?? m[2]) === "R" ? "reals" : "integers"]) ??
      take(/^\\(begin|end)\{(cases|[pbv]?matrix|array)\}(?:\{[clr]+\})?/, (m) => ["sign", m[1] === "end" ? "end" : m[2] === "cases" ? "cases" : "matrix"]) ??
      take(/^\\xrightarrow\{\s*([a-zA-Z.]*)\s*\}/, (m) => ["sign", m[1] === "d" ? "→d" : "→p"]) ??
      take(/^\\(?:operatorname\*?|mathrm|mathsf|text|textrm|mbox)\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|([A-Za-z]))/, (m) => upright(m[1] ?? m[2], options));
    if (special) return special;
    const [typed, word] = rest.match(/^\\([a-zA-Z]*)/);
    const letter = word.replace(/^var(?=[a-z]{2})/, "");
    if (COMMAND_SIGNS.has(word)) return [typed.length, "sign", COMMAND_SIGNS.get(word)];
    if (ACCENTS.has(word)) return [typed.length, "accent", ACCENTS.get(word)];
    if (OPERATORS.has(word)) return [typed.length, "operator", OPERATORS.get(word)];
    if (word === "infty") return [typed.length, "name", "oo"];
    if (LETTERS.has(letter)) return [typed.length, "name", letter];
    const known = knownWord(word, options);
    if (!known) throw new Unclear(`“${typed}” has no meaning here.`);
    return [typed.length, ...known];
  }

  /** Upright text is a name, as in \text{power}, unless it joins two formulas. */
  function upright(text, options) {
    if (/^\s|[\s,:]$/.test(text) || CONNECTIVES.test(text)) return ["words", text.trim()];
    return knownWord(text, options) ?? ["name", text];
  }

  /** The kind and value of a word of several letters. Letter case matters only where it must. */
  function knownWord(word, options) {
    const small = word.toLowerCase();
    if (options.names.includes(word)) return ["name", word];
    if (word.length < 2) return null;
    if (OPERATORS.has(small) && small !== "inf") return ["operator", OPERATORS.get(small)];
    if (["oo", "inf", "infty", "infinity"].includes(small)) return ["name", "oo"];
    if (LETTERS.has(small)) return ["name", ["Phi", "Gamma"].includes(word) && !options.names.includes(small) ? word : small];
    if (STATISTICS.has(small)) return ["name", STATISTICS.get(small)];
    const named = (names) => names.find((name) => name === word) ?? names.find((name) => name.toLowerCase() === small);
    const [name, fn] = [named(options.names), named(Object.keys(options.functions))];
    return name ? ["name", name] : fn ? ["function", options.functions[fn]] : null;
  }

  /** Typed letters split into known words, longest first, so that np is n times p. */
  function letters(rest, options, startsWord) {
    const connective = startsWord && rest.match(CONNECTIVES)?.[0];
    if (connective && ![...connective].every((letter) => options.names.includes(letter))) return [connective.length, "words", connective];
    const run = rest.match(/^[A-Za-z][A-Za-z\d_]*/)[0].slice(0, 24);
    for (let length = run.length; length > 1; length--) {
      const known = knownWord(run.slice(0, length), options);
      const splitsNumber = /\d\d/.test(run.slice(length - 1, length + 1));
      // Where n and u are names and ν is not, nu is their product.
      const isProduct = known?.[0] === "name" && !options.names.includes(known[1]) && [...run.slice(0, length)].every((letter) => options.names.includes(letter));
      if (known && !splitsNumber && !isProduct) return [length, ...known];
    }
    return [1, "name", rest[0]];
  }

  function next(rest, options, startsWord) {
    const sign = [3, 2, 1].map((length) => rest.slice(0, length)).find((start) => SIGNS.has(start));
    if (sign) return [sign.length, "sign", SIGNS.get(sign)];
    const first = rest[0];
    if (first === "\\") return command(rest, options);
    const number = rest.match(options.latex ? /^(?:\d+(?:(?:\{,\}|\\,)\d{3})*(?:\.\d+)?|\.\d+)/ : /^(?:\d+(?:\{,\}\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?/);
    if (number) return [number[0].length, "number", number[0].replace(/\{,\}|\\,/g, "")];
    const given = rest.match(/^`([^`]+)`/);
    if (given) return [given[0].length, "code", given[1]];
    if (first === "\n") return [1, "sign", "line"];
    if (first === "∞") return [1, "name", "oo"];
    if (first === "√") return [1, "function", "sqrt"];
    if (first === ":") return [1, "sign", options.latex ? "colon" : "/"];
    if (OPERATORS.has(first)) return [1, "operator", OPERATORS.get(first)];
    if (GREEK.has(first)) return [1, "name", GREEK.get(first)];
    if (/[A-Za-z]/.test(first)) return options.latex ? [1, "name", first] : letters(rest, options, startsWord);
    if ("+-*/^_!%,;.'()[]{}|&=<>≤≥≠≈∝→∈~±…∂⇒⇔⌊⌋⌈⌉".includes(first)) return [1, "sign", first];
    throw new Unclear(`“${[...rest][0]}” has no meaning here.`);
  }

  /** Returns the normalised text, and its tokens. */
  function scan(typed, options) {
    let text = normalise(typed);
    if (!options.latex) {
      text = text.replace(/(\d) *[xX] *(?=10 *(?:\^|\*\*))/g, "$1*")
        .replace(SPELT_ACCENT, (typed, letter, accent, at, all) => {
          const endsName = options.names.some((name) => name.length > typed.length && all.slice(0, at + typed.length).endsWith(name));
          return endsName ? typed : `\\${accent} ${letter}`;
        });
    }
    const tokens = [];
    for (let start = 0; start < text.length; ) {
      const rest = text.slice(start);
      const skipped = rest.match(IGNORED)?.[0].length ?? (options.latex && rest[0] === "\n" ? 1 : 0);
      if (skipped) {
        start += skipped;
        continue;
      }
      const [length, kind, value] = next(rest, options, !/[A-Za-z]/.test(text[start - 1] ?? ""));
      tokens.push({ kind, value, start, end: start + length, isSpelt: /[A-Za-z]/.test(rest[0]) });
      start += length;
    }
    return { text, tokens };
  }

  return { scan, Unclear, GREEK, STATISTICS: new Set(["E", ...STATISTICS.values()]) };
})();
