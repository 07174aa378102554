// Judges an attempt against an answer's key. The page's boxes and Python's check() both run these files.
const Judge = (() => {
  const { RIGHT, MORE_DIGITS, CLOSE } = Marks;
  const NOT_YET = "Not yet. The hint may help.";
  const capital = (sentence) => sentence[0].toUpperCase() + sentence.slice(1);
  const result = (status, message, more = {}) => ({ status, message, reading: "", latex: "", line: null, ...more });

  function digitsWanted(entries) {
    const rounded = entries.filter((entry) => entry.rounded);
    const places = Math.max(...rounded.map((entry) => entry.places));
    if (!rounded.length) return "";
    if (places > 0 && places <= 6) return `Give at least ${places} decimal place${places > 1 ? "s" : ""}.`;
    const digits = Math.max(...rounded.map((entry) => entry.places + Marks.magnitude(entry.values[0]) + 1));
    return `Give at least ${digits} significant digit${digits > 1 ? "s" : ""}.`;
  }

  /** The symbols that a box offers, as they can be typed. Sums over the sample are not among them. */
  const offered = (key) => (key.offered ?? Object.keys(key.symbols)).map((name) => Writer.unicode(key.symbols[name]));

  /** What the box expects, in words. */
  function help(key) {
    if (key.choices) return `Choose one of: ${[...key.choices].sort().join(", ")}.`;
    const digits = digitsWanted(key.entries);
    const form = key.shape.length > 1 ? "A matrix, row by row: [[…, …], […, …]]."
      : key.shape.length ? `${key.shape[0]} values: [${Array(key.shape[0]).fill("…").join(", ")}]${digits ? "" : ", with oo for ∞"}.` : "";
    const data = key.samples?.length ? ["the sample, as in mean(x), sum(x^2) or max(x)"] : offered(key).length < Object.keys(key.symbols).length ? ["mean(x)"] : [];
    const names = [offered(key).join(", "), ...data].filter(Boolean).join(" and ");
    return [form, names && `You may use ${names}.`, digits].filter(Boolean).join(" ") || "A number or a fraction.";
  }

  function judgeChoice(key, text) {
    const plain = (words) => words.toLowerCase().split(/\b/).map(Writer.plainName).join("").replace(/["“”$\\]|\.\s*$/g, "").replace(/\s+/g, " ").trim();
    const negated = (words) => words.replace(/ (h_?[0₀]|the null( hypothesis)?)$/, "").replace(/^(do not|don['’]t|fail to|cannot|not|non-?|in|im|un) ?/, "not ");
    const typed = plain(text);
    // True means the first of a pair, as it does in the evidence.
    const choice = key.choices.find((option) => plain(option) === typed)
      ?? key.choices.find((option) => negated(plain(option)) === negated(typed))
      ?? (key.choices.length === 2 ? key.choices[["true", "false"].indexOf(typed)] : undefined);
    if (!choice) return result("unclear", help(key));
    if (choice === key.choice) return result("right", "Correct.");
    return result("wrong", key.slips.find((known) => known.choice === choice)?.reply ?? NOT_YET);
  }

  function judgeValue(trees, key, context) {
    const mark = Math.max(...trees.map((tree, i) => Marks.mark(tree, key.entries[i], context)));
    if (mark === RIGHT) return ["right", "Correct."];
    // An attempt that is exactly a slip, as -1 is for -1/2, was hardly meant as a rounding.
    const isExactly = (tree, entry) => Marks.agree(Values.of(tree, context), entry.values.map(Number));
    const slipThat = (matches) => key.slips.find(({ entries }) => trees.every((tree, i) => matches(tree, entries[i], context)));
    const slip = slipThat(isExactly) ?? (mark !== MORE_DIGITS && slipThat(Marks.isSlip));
    if (slip) return ["wrong", slip.reply];
    if (mark === MORE_DIGITS) return ["close", "Close: that is rightly rounded, but give more digits."];
    if (mark === CLOSE) return ["close", "Close: check your rounding, and round only at the end."];
    // The search for a diagnosis may use up the attempt's budget. The mark stands without one.
    const diagnosis = Meaning.orNull(() => Replies.diagnosis(trees, key, context));
    return ["wrong", diagnosis ? `Not yet: ${diagnosis}` : NOT_YET];
  }

  function judgeWorking({ conclusion, context, mistake, unchecked, hasLines }, key) {
    const [status, message] = judgeValue(conclusion.trees, key, context);
    const seen = { reading: Writer.text(conclusion.shown), latex: Writer.latex(conclusion.shown) };
    const advice = (text) => (text === NOT_YET ? "The hint may help." : capital(text.replace(/^Not yet: /, "")));
    if (mistake) {
      const where = hasLines ? `Line ${mistake.line} is the first that goes wrong` : "Not yet";
      const why = mistake.value ? `${Writer.text(mistake.value.shown)} is not equal to the answer. ${advice(judgeValue(mistake.value.trees, key, context)[1])}` : "its sides do not agree.";
      return result("wrong", `${where}: ${why}${status === "right" ? " Your final value is right." : ""}`, { ...seen, line: mistake.line });
    }
    const lines = unchecked.length > 1 ? `Lines ${unchecked.join(", ")} were` : `Line ${unchecked[0]} was`;
    const note = unchecked.length ? ` ${lines} not checked.` : "";
    if (status !== "wrong" || !hasLines) return result(status, message + note, seen);
    const opening = unchecked.length ? `Line ${conclusion.line} is wrong.` : `Line ${conclusion.line} is the first that goes wrong.`;
    return result(status, `${opening} ${advice(message)}${note}`, { ...seen, line: conclusion.line });
  }

  /** The working; rows of a matrix, or the ends of an interval, may also stand on lines of their own. */
  function followed(key, text) {
    const lines = text.trim().split(/\s*\n\s*/);
    const isListed = key.shape[0] === lines.length && !Meaning.orNull(() => Working.follow(lines.at(-1), key));
    return (isListed && Meaning.orNull(() => Working.follow(lines.join("; "), key))) || Working.follow(text, key);
  }

  function orQuestion(key, text, action) {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof Reader.Unclear)) throw error;
      if (!error.message.includes("no meaning")) return result("unclear", error.message);
      // An unknown word was read as a product of letters. Name the word, not its first letter.
      const wordWith = (letter) => text.match(new RegExp(`(?<![A-Za-z\\\\])${letter}[a-z]{2,}`, "g"))?.findLast((word) => Reader.scan(word).tokens.length > 1) ?? letter;
      return result("unclear", `${error.message.replace(/(?<=^“)[A-Za-z](?=”)/, wordWith)} ${help(key)}`);
    }
  }

  /**
   * Returns {status, message, reading, latex, line}. The status is right, close, wrong or unclear.
   * `reading` and `latex` show how the final value was read, and `line` is the first wrong one of several.
   */
  function judge(key, text) {
    if (!text.trim()) return result("unclear", help(key));
    return key.choices ? judgeChoice(key, text) : orQuestion(key, text, () => judgeWorking(followed(key, text), key));
  }

  /** The LaTeX of an attempt as it would be read; empty if it cannot be. It tells nothing of the answer. */
  function preview(key, text) {
    const rows = Meaning.orNull(() => followed(key, text))?.rows() ?? [];
    return rows.length > 1 ? `\\begin{array}{l}${rows.map((row) => `\\displaystyle ${row}`).join(" \\\\[1ex] ")}\\end{array}` : rows.join("");
  }

  /** The value of some arithmetic, typed as in a box. It throws Unclear. */
  function number(text) {
    const context = new Meaning.Context({}, [{}], []);
    const [{ members }, ...others] = Statements.read(text, context);
    if (others.length || members.length > 1) throw new Reader.Unclear("Expected one value.");
    return Values.of(Entries.read(members[0].text, [], context).trees[0], context)[0];
  }

  return { judge, preview, help, offered, number };
})();
