// A tree from meaning.js as LaTeX, and as plain text with every product and grouping explicit.
const Writer = (() => {
  const [SUM, PRODUCT, POWER, ATOM] = [1, 2, 3, 4];
  const LETTERS = new Map([...Tokens.GREEK].map(([letter, name]) => [name, letter]));
  const SIGNS = { "±": "\\pm", "≤": "\\le", "≥": "\\ge", "≠": "\\ne", "≈": "\\approx", "∈": "\\in", "→": "\\to" };
  const sign = (typed) => SIGNS[typed] ?? typed;
  const MARKS = { sum: "Σ", prod: "Π", infty: "∞", textstyle: "" };

  const plainName = (name) => name.replace(/^[A-Za-z]+?(?=\d*$|bar$|hat$)/, (word) => LETTERS.get(word) ?? word);

  function nameLatex(name) {
    const [, word, digits] = name.match(/^(.*?)(\d*)$/);
    const head = LETTERS.has(word) ? `\\${word}` : word.length > 1 ? `\\mathrm{${word.replaceAll("_", "\\_")}}` : word;
    return digits ? `${head}_{${digits}}` : head;
  }

  /** A symbol's LaTeX in Unicode, which can be typed back into a box. */
  function unicode(latex) {
    return latex
      .replace(/\\(bar|hat) ?(\\[a-z]+|[a-zA-Z])/g, (_, accent, letter) => unicode(letter) + (accent === "bar" ? "\u0304" : "\u0302"))
      .replace(/\\(?:var)?([a-zA-Z]+) ?/g, (_, word) => LETTERS.get(word) ?? MARKS[word] ?? `${word} `)
      .replace(/_(?:\{([\dij])\}|([\dij]))/g, (_, braced, bare) => "₀₁₂₃₄₅₆₇₈₉ᵢⱼ"["0123456789ij".indexOf(braced ?? bare)]);
  }

  /** `write(tree, part)` gives [text, strength]; `part(tree, strength)` gives it in brackets if it is weaker. */
  function writer(write, bracket) {
    return function part(tree, strength = 0) {
      const [written, own] = write(tree, part);
      return own < strength ? bracket(written) : written;
    };
  }

  const symbolStrength = (latex) => (/\\(sum|prod)/.test(latex) ? SUM : ATOM);
  const chained = (signs, members) => members.reduce((line, member, i) => `${line} ${signs[i - 1]} ${member}`);

  const text = writer((tree, part) => {
    const [kind, left, right] = tree;
    const listed = (trees) => trees.map((item) => part(item)).join(", ");
    switch (kind) {
      case "number": case "index": return [left, ATOM];
      case "symbol": return [unicode(right), symbolStrength(right)];
      case "constant": return [unicode(VOCABULARY.constants[left].latex), ATOM];
      case "size": return ["n", ATOM];
      case "observation": return [`x_${part(left, ATOM)}`, ATOM];
      case "order": return [`x_(${part(left)})`, ATOM];
      case "+": case "-": case "±": return [`${part(left, SUM)} ${kind} ${part(right, PRODUCT)}`, SUM];
      case "*": return [`${part(left, left[0] === "/" ? POWER : PRODUCT)}·${part(right, PRODUCT)}`, PRODUCT];
      case "/": return [`${part(left, PRODUCT)}/${part(right, POWER)}`, PRODUCT];
      case "neg": return [`-${part(left, PRODUCT)}`, SUM];
      case "^": return [`${part(left, ATOM)}^${part(right, ATOM)}`, POWER];
      case "%": return [`${part(left, ATOM)}%`, POWER];
      case "list": return [`[${listed(tree.slice(1))}]`, ATOM];
      case "cases": return [`Piecewise(${listed(tree.slice(1))})`, ATOM];
      case "chain": return [chained(left.split(" "), tree.slice(2).map((member) => part(member))), 0];
      case "over": return [`${left}(${part(tree[5])}${tree[4][0] === "size" ? "" : `, (${right}, ${listed(tree.slice(3, 5))})`})`, ATOM];
      default: return [`${left}(${listed(tree.slice(2))})`, ATOM];
    }
  }, (inner) => `(${inner})`);

  function callLatex([, name, ...operands], part) {
    const form = VOCABULARY.functions[name].latex;
    const inner = operands.map((operand) => part(operand, name === "factorial" ? ATOM : 0));
    return form.includes("#") ? form.replace(/#(\d)/g, (_, place) => `{${inner[place - 1]}}`) : `${form}\\mathopen{}\\left(${inner.join(", ")}\\right)`;
  }

  function overLatex([, operation, index, first, last, term], part) {
    const limits = last[0] === "size" ? `_{${index}}` : `_{${index}=${part(first)}}^{${part(last)}}`;
    const head = ["mean", "median"].includes(operation) ? `\\operatorname{${operation}}` : `\\${operation}${limits}`;
    return ["sum", "prod"].includes(operation) ? [`${head} ${part(term, PRODUCT)}`, SUM] : [`${head}\\left(${part(term)}\\right)`, POWER];
  }

  const latex = writer((tree, part) => {
    const [kind, left, right] = tree;
    const rows = (name, cells) => `\\begin{${name}}${tree.slice(1).map(cells).join(" \\\\ ")}\\end{${name}}`;
    // At the end of a term, a sum over the data needs no brackets.
    const last = (item) => part(item, ["over", "symbol"].includes(item[0]) ? SUM : PRODUCT);
    switch (kind) {
      case "number": return /e/i.test(left) ? [left.replace(/e\+?(.*)/i, " \\times 10^{$1}"), PRODUCT] : [left, ATOM];
      case "index": return [nameLatex(left), ATOM];
      case "symbol": return [`{${right}}`, symbolStrength(right)];
      case "constant": return [`{${VOCABULARY.constants[left].latex}}`, ATOM];
      case "size": return ["n", ATOM];
      case "observation": return [`x_{${part(left)}}`, ATOM];
      case "order": return [`x_{(${part(left)})}`, ATOM];
      case "+": case "-": case "±": return [`${part(left, SUM)} ${sign(kind)} ${last(right)}`, SUM];
      case "*": {
        const second = part(right, PRODUCT);
        return [part(left, left[0] === "neg" ? SUM : PRODUCT) + (/^(\\frac\{)?[\d.]/.test(second) ? " \\cdot " : "\\,") + second, left[0] === "neg" ? SUM : PRODUCT];
      }
      case "/": return [`\\frac{${part(left)}}{${part(right)}}`, PRODUCT];
      case "neg": return [`-${part(left, PRODUCT)}`, SUM];
      case "^": return [`${part(left, ATOM)}^{${part(right)}}`, POWER];
      case "%": return [`${part(left, ATOM)}\\%`, POWER];
      case "list":
        if (!tree.slice(1).every((row) => row[0] === "list")) return [`\\left[${tree.slice(1).map((item) => part(item)).join(",\\; ")}\\right]`, ATOM];
        return [rows("pmatrix", (row) => row.slice(1).map((cell) => part(cell)).join(" & ")), ATOM];
      case "cases": return [rows("cases", (row) => (row[0] === "list" ? row.slice(1) : [row]).map((cell) => part(cell)).join(" & ")), SUM];
      case "chain": return [chained(left.split(" ").map(sign), tree.slice(2).map((member) => part(member))), 0];
      case "over": return overLatex(tree, part);
      default: return [callLatex(tree, part), POWER];
    }
  }, (inner) => `\\left(${inner}\\right)`);

  /** Typed text that is no value, such as "MSE". Only harmless characters are passed on. */
  function label(typed) {
    const plain = unicode(typed.replace(/\\(?:text|mathrm|operatorname)\{([^{}]*)\}/g, "$1"));
    return /^[\p{L}\p{M}\p{N} '()[\]+*/.,-]{1,40}$/u.test(plain) ? `\\text{${plain}}` : "\\ldots";
  }

  return { text, latex, label, sign, unicode, plainName, nameLatex };
})();
