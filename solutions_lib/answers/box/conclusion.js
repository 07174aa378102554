// The answer that an attempt's last statement gives: a value, perhaps after a label, or an inequality.
const Conclusion = (() => {
  const { Unclear } = Reader;
  const { orNull } = Meaning;
  const RISING = ["<", "≤"];
  const FALLING = [">", "≥"];
  const isInequality = (sign) => RISING.includes(sign) || FALLING.includes(sign);
  const isNamed = (tree) => ["name", "sub", "accent", "apply", "prime"].includes(tree[0]) || (tree[0] === "^" && isNamed(tree[1]) && tree[2][0] === "number");

  /** Whether a member names the answer, and so states no value: θ, σ², I(θ), or what cannot be read. */
  function isLabel({ text }, context) {
    const tree = orNull(() => context.parse(text));
    return !tree || isNamed(tree) || /^[^\s\d(]\([^-+*/()]+\)$/.test(text) || !orNull(() => context.resolve(tree, []));
  }

  /** Whether a member is the quantity that the box asks for, as "p" is in a box for the p-value. */
  function isAskedFor({ text }, key) {
    const words = (latex) => Writer.unicode(latex.replace(/\\(text|mathrm|operatorname)/g, "")).toLowerCase().match(/\p{L}+/gu) ?? [];
    const typed = words(text.split(/\b/).map(Writer.plainName).join(""));
    return !/[([]/.test(text) && typed.length > 0 && words(key.label ?? "").includes(typed[0]);
  }

  function requireName({ text }, context) {
    const tree = orNull(() => context.parse(text));
    if (tree && !isNamed(tree) && !/^\p{L}+$/u.test(text)) throw new Unclear("Solve the inequality, so that the unknown stands alone.");
  }

  /** a < θ < b, θ ≥ a, or two such joined by "and". Each inequality bounds the side that is a name. */
  function interval(members, signs, context) {
    const single = (member) => Entries.read(member.text, [], context).trees[0];
    if (members.length === 3) {
      const [first, last] = [members[0], members[2]];
      if (/\sand\s/.test(members[1].text)) return intersection(members, signs, context);
      if (RISING.includes(signs[0]) !== RISING.includes(signs[1])) throw new Unclear("The two inequalities point different ways.");
      requireName(members[1], context);
      return Entries.between(...(RISING.includes(signs[0]) ? [first, last] : [last, first]).map(single));
    }
    const isLeftFree = isLabel(members[0], context) && (!isLabel(members[1], context) || !orNull(() => single(members[0])) || orNull(() => single(members[1])));
    const [free, end] = isLeftFree ? [members[0], single(members[1])] : [members[1], single(members[0])];
    requireName(free, context);
    return RISING.includes(signs[0]) === Boolean(isLeftFree) ? Entries.between(null, end) : Entries.between(end, null);
  }

  function intersection([first, middle, last], signs, context) {
    const [before, after] = middle.text.split(/\sand\s/).map((text) => ({ text }));
    const halves = [interval([first, before], [signs[0]], context), interval([after, last], [signs[1]], context)];
    const [low, high] = [0, 1].map((end) => halves.map(({ trees }) => trees[end]).find((tree) => !Values.holds(tree, (part) => part[1] === "oo")));
    return Entries.between(low, high);
  }

  /** "a = 3, b = 7" arrives as the members "a", "3, b" and "7". */
  function labelledOneByOne({ members, signs }, key, context) {
    if (key.shape.length !== 1 || signs.length !== key.shape[0] || signs.some(isInequality)) return null;
    const middles = members.slice(1, -1).map(({ text }) => text.match(/^(.+)(?:[,;]|\sand\s)\s*(?!\d)([^,;()[\]]+)$/));
    if (!middles.length || middles.includes(null)) return null;
    const names = [members[0].text, ...middles.map((middle) => middle[2].trim())];
    const values = [...middles.map((middle) => middle[1]), members.at(-1).text];
    const asked = key.label?.match(/\(([^()]*)\)$/)?.[1].split(/,\s*/) ?? [];
    const ordered = asked.length === names.length && asked.every((name) => names.includes(name)) ? asked.map((name) => values[names.indexOf(name)]) : values;
    return Entries.listOf(ordered.map((text) => Entries.read(text, [], context).trees[0]));
  }

  /** n ≥ 138, or T > c. The box asks for the bound, so it must be plain that the sign does not change it. */
  function bound([left, right], sign, key, context) {
    const isLeftFree = isLabel(left, context);
    const [name, end] = isLeftFree ? [left, right] : [right, left];
    const value = Entries.read(end.text, [], context);
    const isAtLeast = sign === (isLeftFree ? "≥" : "≤");
    const [{ values, places }] = key.entries;
    const isNumber = Marks.isConstant(values.map(Number));
    const isCount = isNumber && places === null && Number.isInteger(values[0]);
    const isPlain = isCount ? isAtLeast : !isAskedFor(name, key) || (isAtLeast && !isNumber);
    if (!isPlain || !isLabel(name, context)) throw new Unclear("Give the value itself, without an inequality.");
    return value;
  }

  /** Returns {shown, trees, line, steps}, where `steps` is the statement without what was no step in it. */
  function read(statement, key, context) {
    let { members, signs } = statement;
    const line = members.at(-1).line;
    const upTo = (count) => ({ members: members.slice(0, count), signs: signs.slice(0, Math.max(count - 1, 0)) });
    const labelled = labelledOneByOne(statement, key, context);
    if (labelled) return { ...labelled, line, steps: upTo(0) };
    if (isInequality(signs.at(-1))) {
      if (!key.shape.length) return { ...bound(members.slice(-2), signs.at(-1), key, context), line, steps: upTo(0) };
      const count = isInequality(signs.at(-2)) ? 2 : 1;
      if (key.entries.length === 2) return { ...interval(members.slice(-count - 1), signs.slice(-count), context), line, steps: upTo(0) };
    }
    const isUnknown = (member) => !orNull(() => Entries.read(member.text, key.shape, context));
    if (members.length === 2 && isAskedFor(members[1], key) && isUnknown(members[1]) && !isUnknown(members[0])) members = [members[1], members[0]];
    // A score is often given as the equation that sets it to zero.
    const isFormula = !key.shape.length && !Marks.isConstant(key.entries[0].values.map(Number));
    if (isFormula && signs.at(-1) === "=" && members.at(-1).text === "0" && (members.length > 2 || !isLabel(members[0], context))) {
      ({ members, signs } = upTo(members.length - 1));
    } else if (isFormula && signs[0] === "=" && members[0].text === "0") [members, signs] = [members.slice(1), signs.slice(1)];
    return { ...Entries.read(members.at(-1).text, key.shape, context), line: members.at(-1).line, steps: { members, signs } };
  }

  return { read, isLabel, isInequality };
})();
