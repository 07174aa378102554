// Follows a reader's working line by line.
//
// A line without a name, or with the name of the last line, claims to be the answer. Any other is side
// working: its own equalities must hold, and it may define a name for later lines. If the answer is an
// unknown, as in "p = 1/x̄", each equation in that unknown must hold at the true answer.
const Working = (() => {
  const { orNull, spelling } = Meaning;
  const { isLabel, isInequality } = Conclusion;
  const EQUALS = ["=", "≈"];
  const single = ({ text }, context) => orNull(() => Entries.read(text, [], context).trees[0]);

  /** The name of a tree that is a letter, perhaps with a hat or a subscript; else null. */
  function letterOf(tree) {
    if (tree?.[0] === "accent" && tree[1] !== "bar") return letterOf(tree[2]);
    return ["name", "sub"].includes(tree?.[0]) && /^[A-Za-z]+\d*$/.test(spelling(tree)) ? spelling(tree) : null;
  }

  /** The context with each name that side working defines, as in "se = 4/sqrt(16)". */
  function withDefinitions(statements, context) {
    const goal = statements.at(-1).members[0].text;
    for (const { members, signs } of statements.slice(0, -1)) {
      const { text } = members[0];
      const name = /^[A-Za-z]\w*$/.test(text) ? text.replaceAll("_", "") : letterOf(orNull(() => context.parse(text)));
      const isNew = name && text !== goal && !single(members[0], context) && signs.length && signs.every((sign) => EQUALS.includes(sign));
      // Of "se = 4/sqrt(15) = 1.03", the first form has all the digits.
      const tree = isNew && members.slice(1).map((member) => single(member, context)).find(Boolean);
      if (tree) context = context.with(name, Values.of(tree, context));
    }
    return context;
  }

  /** Whether the relation holds at every point, allowing for the rounding of its decimals. */
  function holds(left, sign, right, context, roughness) {
    const [a, b] = [left, right].map((tree) => Values.of(tree, context));
    const [first, second] = [left, right].map((tree) => Marks.slackOf(tree, context));
    const slack = first.map((part, i) => part + second[i] + roughness * Math.max(1, Math.abs(a[i]), Math.abs(b[i])));
    a.limits = new Set([...a.limits, ...b.limits]);
    // Side working may have no value where the answer has one, as a log-likelihood at its edge has not.
    const isSettled = (i) => !Number.isFinite(a[i] + b[i]) || (isInequality(sign) && Values.RELATIONS[sign](a[i], b[i]));
    return Marks.agree(a, b, slack.map((part, i) => (isSettled(i) ? Infinity : part))) || a.every((_, i) => isSettled(i) || Math.abs(a[i] - b[i]) <= slack[i]);
  }

  function equalsAnswer(trees, key, context) {
    return trees.every((tree, i) => {
      const isNearly = () => Marks.agree(Values.of(tree, context), key.entries[i].values.map(Number), Marks.slackOf(tree, context));
      return Marks.mark(tree, key.entries[i], context) !== Marks.WRONG || isNearly();
    });
  }

  /** The steps of a statement that can be tested: each is {line, isRight, value}, with a value if it claims to be the answer. */
  function* stepsOf({ members, signs }, claimsAnswer, key, context, solving) {
    const hasLabel = members.length > 1 && isLabel(members[0], context);
    for (const [i, member] of members.entries()) {
      const isEqualToEnd = signs.slice(i).every((sign) => EQUALS.includes(sign)) && (!hasLabel || signs.every((sign) => !isInequality(sign)));
      const value = claimsAnswer && isEqualToEnd && (i > 0 || !hasLabel) && orNull(() => Entries.read(member.text, key.shape, context));
      if (value) {
        yield { line: member.line, isRight: equalsAnswer(value.trees, key, context), value };
        continue;
      }
      const sides = i > 0 && signs[i - 1] !== "→" && signs[i - 1] !== "∈" && [members[i - 1], member].map((side) => single(side, solving.context));
      if (!sides || sides.includes(null)) continue;
      const hasUnknown = sides.some((tree) => Values.holds(tree, (part) => part[0] === "symbol" && part[1] === solving.name));
      // Without the unknown, an inequality or "n = 5" is a condition, and claims nothing.
      if (!hasUnknown && (isInequality(signs[i - 1]) || (i === 1 && hasLabel))) continue;
      yield { line: member.line, isRight: holds(sides[0], signs[i - 1], sides[1], solving.context, hasUnknown ? solving.roughness : 1e-9) };
    }
  }

  /** The unknown that the working solves for, in a context where it has the true value. */
  function unknownOf(last, key, context) {
    const named = last.members.length > 1 && letterOf(orNull(() => context.parse(last.members[0].text)));
    const name = !key.shape.length && (named || letterOf(Meaning.treeOf(key.label ?? "")));
    if (!name) return { context };
    // A number may come from a search, and be less exact than a formula.
    return { name, context: context.with(name, key.entries[0].values.map(Number)), roughness: key.entries[0].rounded ? 1e-5 : 1e-9 };
  }

  /** The LaTeX of each line. A member that has no value here is shown as typed, if that is plain. */
  function rowsOf(statements, conclusion, key, context) {
    const rows = new Map();
    for (const { members, signs } of statements) {
      members.forEach((member, i) => {
        const tree = orNull(() => Entries.read(member.text, key.shape, context).shown) ?? single(member, context);
        const before = i ? Writer.sign(signs[i - 1]) : rows.has(member.line) ? ",\\quad" : "";
        rows.set(member.line, `${rows.get(member.line) ?? ""} ${before} ${tree ? Writer.latex(tree) : Writer.label(member.text)}`);
      });
    }
    // An inequality, or "a = 3, b = 7", is shown as the value that it was taken for.
    if (!conclusion.steps.members.length) rows.set(conclusion.line, Writer.latex(conclusion.shown));
    return [...rows.values()];
  }

  /**
   * Returns {conclusion, context, rows, mistake, unchecked, hasLines}. The mistake is the first step that fails
   * before the conclusion, if any, and `unchecked` lists the lines that gave nothing to test. It throws Unclear.
   */
  function follow(attempt, key) {
    const own = Meaning.Context.of(key);
    const statements = Statements.read(attempt, own);
    const [last, context] = [statements.at(-1), withDefinitions(statements, own)];
    const conclusion = Conclusion.read(last, key, context);
    const solving = unknownOf(last, key, context);
    const nameOf = ({ members }) => members.length > 1 && isLabel(members[0], own) && members[0].text.replace(/\s/g, "");
    const earlier = statements.slice(0, -1).flatMap((statement) => {
      const claimsAnswer = statement.members.length === 1 || (nameOf(statement) && nameOf(statement) === nameOf(last));
      return [...stepsOf(statement, claimsAnswer, key, context, solving)];
    });
    const final = conclusion.steps.members.length > 1 ? [...stepsOf(conclusion.steps, true, key, context, solving)].slice(0, -1) : [];
    const tested = new Set([...earlier, ...final, conclusion].map(({ line }) => line));
    const lines = new Set(statements.flatMap(({ members }) => members.map(({ line }) => line)));
    return {
      conclusion, context,
      rows: () => rowsOf(statements, conclusion, key, solving.context),
      mistake: [...earlier, ...final].find(({ isRight }) => !isRight),
      unchecked: [...lines].filter((line) => !tested.has(line)),
      hasLines: lines.size > 1,
    };
  }

  return { follow };
})();
