// Splits an attempt into statements: {members, signs}, where a member is {text, line}.
// A member is left as text, since a label such as "p-value" or "95% CI" need not be mathematics.
const Statements = (() => {
  const { Unclear } = Reader;
  const [MOST_CHARACTERS, MOST_IN_A_LINE, MOST_LINES] = [5000, 600, 40];
  const SIGNS = ["=", "≈", "<", ">", "≤", "≥", "∈", "→"];
  const OPENERS = [...Grammar.CLOSERS.keys(), "cases", "matrix"];
  const CLOSERS = [")", "]", "}", "⟩", "⌋", "⌉", "end"];
  const CONCLUDING = ["so", "then", "thus", "hence", "therefore", "that is", "let", "row", "⇒", "⇔"];
  const QUALIFYING = ["for", "if", "when", "whenever", "where", "with", "since", "given", "&&"];
  const TIDYING = [
    [/\s*#.*|^\s*\d+[.)] +(?=\D)/g, ""], // A comment, or the line's number.
    [/^\s*(?:So|Then|Thus|Hence|Therefore|Let)\b,?|∴/g, " so "],
    [/^\s*[\w %-]*[A-Za-z]{2}[\w %-]*: (?!\s*\d+\s*$)/, "label = "],
    [/(?<=(?<![\d.])0)\{,\}|\{,\}(?!\d{3}(?!\d))/g, ","],
    [/(?<=\d)\s*\.\.(?!\.)\s*(?=[-\d])/g, " to "],
    [/(\d)\.(?=[eE][-+]?\d|[^\d.]|$)/g, "$1"],
    [/(\.\d+) +([eE]) ?([-+−]\d+)(?![\d.]*[(A-Za-z])/g, "$1$2$3"],
    [/\b([xX])\[(\w+)\]/g, "$1_{$2}"],
    [/\b(?:np|sp|math|numpy|sympy)\.(?=[A-Za-z])/g, ""],
    [/\b[xX]\.(sum|mean|min|max)\(\)/g, "$1(x)"],
    [/\blen\([xX]\)/g, "n"],
    [/\(([^()]+) choose ([^()]+)\)|\b(\d+|[a-z])C(\d+|[a-z])\b/g, "binomial($1$3, $2$4)"],
    [/(^|=)\s*(?:~|(?:about|approximately|roughly|from|between)\s)/i, "$1"],
    [/^\s*at least\s/i, "≥"],
    [/(?<!\\)\\(?=[α-ω√]|e\b)|(?<=\\(?:alpha|beta|theta|lambda|sigma|delta|tau|psi|eta|mu|nu|ln|exp))(?=[a-z])/g, " "],
    [/lamda/g, "lambda"],
    [/(?<=Piecewise.*)!=/g, "≠"],
    [/∓|\\mp(?![a-z])|-\+(?=\s)/g, "±"],
    [/(?<=\s)in(?=\s*[[(\]])/g, "∈"],
    [/\\?\{\s*[^\s:|{}]+\s*(?::|\||\\mid|\\colon)(.*[<>≤≥].*?|.*\\[lg]e.*?)\\?\}\s*$/, "$1"], // {μ : μ ≥ a}
    [/(^|[=∈])\s*\](?=.*[,;])/, "$1("], // ]a, b[
    [/\[\s*$(?<=[,;].*)/, ")"],
    // After a power or a slash, Σx is the total alone: θ^Σx (1 - θ)^(n - Σx).
    [/(?<=[\^/]\s*)[Σ∑]\s*[xX](?:_?i|ᵢ)?(?![\w^²!]|\*\*)/g, "($&)"],
  ];

  /** The lines with their numbers. One that leaves a bracket open runs on into the next. */
  function linesOf(text) {
    if (text.length > MOST_CHARACTERS) throw new Unclear(`That is longer than the limit of ${MOST_CHARACTERS} characters.`);
    const count = (line, pattern) => line.replace(/\\begin\{(?!align|gather|equation)/g, "({").replace(/\\end\{(?!align|gather|equation)/g, "){").match(pattern)?.length ?? 0;
    const isOpen = (line) => count(line, /[([{]/g) > count(line, /[)\]}]/g);
    const lines = [];
    for (const [index, typed] of text.split(/\r\n?|\n/).entries()) {
      if (typed.length > MOST_IN_A_LINE) throw new Unclear(`A line is longer than the limit of ${MOST_IN_A_LINE} characters.`);
      const previous = lines.at(-1);
      if (previous && isOpen(previous.text) && previous.text.length < MOST_IN_A_LINE) previous.text += ` ${typed}`;
      else if (typed.trim()) lines.push({ text: tidied(typed), line: index + 1 });
    }
    if (lines.length > MOST_LINES) throw new Unclear(`That is more than the limit of ${MOST_LINES} lines.`);
    return lines;
  }

  const tidied = (line) => TIDYING.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), line);

  /** A line as pieces: each is the sign before it, or "" where a statement starts, and its text. */
  function piecesOf(line, context) {
    const scanned = Meaning.orNull(() => Reader.scan(line, context.options));
    if (!scanned) return line.split(/[=≈]/).map((text, i) => ({ sign: i ? "=" : "", text }));
    const { text, tokens } = scanned;
    const pieces = [{ sign: "", start: 0 }];
    const isValue = (end) => pieces.length > 1 || Meaning.orNull(() => context.read(text.slice(0, end)));
    let [depth, stop] = [0, text.length];
    for (const [index, { kind, value, start, end }] of tokens.entries()) {
      if (kind !== "sign" && kind !== "words") continue;
      depth += OPENERS.includes(value) - CLOSERS.includes(value);
      if (depth > 0) continue;
      const startsCondition = value === "gap" || (value === "," && text[end] === " ");
      const isCondition = startsCondition && /^\(?[^=,]*[<>≤≥][^=]*$/.test(tokens.slice(index + 1).map((token) => token.value).join(""));
      if ((QUALIFYING.includes(value) || isCondition) && isValue(start)) {
        stop = start;
        break;
      }
      if (SIGNS.includes(value) || CONCLUDING.includes(value)) {
        pieces.at(-1).end = start;
        pieces.push({ sign: SIGNS.includes(value) ? value : "", start: end });
      }
    }
    return pieces.map(({ sign, start, end = stop }) => ({ sign, text: text.slice(start, end) }));
  }

  const MARGINS = /^(?:[\s&$]|\\(?:[[(,;!]|q?quad|begin\{(?:align|equation|gather)\w*\*?\}))+|(?:[\s&$.,;]|\\(?:[\]),;!]|q?quad|end\{(?:align|equation|gather)\w*\*?\}))+$/g;

  /** A line that starts with a relation or a plus, or follows one that ends so, goes on from it. */
  function read(attempt, context) {
    const statements = [];
    let pending = "";
    for (const { text: whole, line } of linesOf(attempt)) {
      for (const piece of piecesOf(whole, context)) {
        const [text, sign, current] = [piece.text.replace(MARGINS, ""), piece.sign || pending, statements.at(-1)];
        const previous = current?.members.at(-1);
        pending = text ? "" : sign;
        if (!text) continue;
        if (current && sign) {
          current.members.push({ text, line });
          current.signs.push(sign);
        } else if (previous && (/^[+*]/.test(text) || /[-+*/]$/.test(previous.text)) && previous.text.length < MOST_IN_A_LINE) {
          previous.text += ` ${text}`;
        } else if (sign && sign !== "=" && sign !== "≈") {
          statements.push({ members: [{ text: "value", line }, { text, line }], signs: [sign] });
        } else statements.push({ members: [{ text, line }], signs: [] });
      }
    }
    if (pending || !statements.length) throw new Unclear("The formula ends too early.");
    return statements;
  }

  return { read };
})();
