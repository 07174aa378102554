// A calculator for probabilities and quantiles. There is one on a page, and it moves to the boxes that ask for it.
(() => {
  const DIGITS = 6;
  const LARGEST_PARAMETER = 1e7; // Beyond it the distribution functions lose digits.
  const POSITIVE = [(value) => value > 0 && value <= LARGEST_PARAMETER, "must be positive, and at most ten million"];
  const ANY = [Number.isFinite, "must be a number"];
  const SCALE = [(value) => value > 0 && value < Infinity, "must be positive"];
  const COUNT = [(value) => Number.isInteger(value) && POSITIVE[0](value), "must be a whole number from 1 to ten million"];
  const CHANCE = [(value) => value >= 0 && value <= 1, "must be from 0 to 1"];

  const standard = Distributions.normal;
  const normal = {
    cdf: (x, mean, sd) => standard.cdf((x - mean) / sd),
    tail: (x, mean, sd) => standard.tail((x - mean) / sd),
    quantile: (q, mean, sd) => mean + sd * standard.quantile(q),
  };
  // Each parameter is its name, what it must satisfy, and the text that it starts with.
  const LAWS = {
    normal: [normal, ["mean", ANY, "0"], ["standard deviation", SCALE, "1"]],
    t: [Distributions.t, ["degrees of freedom", POSITIVE]],
    "chi-squared": [Distributions.chi2, ["degrees of freedom", POSITIVE]],
    F: [Distributions.F, ["numerator df", POSITIVE], ["denominator df", POSITIVE]],
    gamma: [Distributions.gamma, ["shape", POSITIVE], ["rate", SCALE]],
    beta: [Distributions.beta, ["a", POSITIVE], ["b", POSITIVE]],
    binomial: [Distributions.binomial, ["trials", COUNT], ["success probability", CHANCE]],
    Poisson: [Distributions.poisson, ["mean", POSITIVE]],
  };

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const field = (name, value = "") => element("label", {}, name, element("input", { type: "text", name, value, autocomplete: "off", autocapitalize: "off", spellcheck: false }));

  function shown(value) {
    if (!Number.isFinite(value)) return Number.isNaN(value) ? "undefined" : `${value < 0 ? "−" : ""}∞`;
    const rounded = Number.isSafeInteger(value) ? value : Number(value.toPrecision(DIGITS));
    return `${rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : rounded}`.replace(/^-/, "−");
  }

  /** A field's number, which may be typed as arithmetic; null while it is empty. It throws Unclear. */
  function numberIn(input, [isAllowed, rule]) {
    if (!input.value.trim()) return null;
    const value = Judge.number(input.value);
    if (!isAllowed(value)) throw new Reader.Unclear(`The ${input.name} ${rule}.`);
    return value;
  }

  function probabilities(law, x, parameters) {
    const [below, above] = [law.cdf(x, ...parameters), law.tail(x, ...parameters)];
    const lines = { "≤": below, ">": above };
    if (law.whole) {
      const before = Math.ceil(x) - 1;
      const atLeast = law.tail(before, ...parameters);
      // The smaller tail has the digits.
      Object.assign(lines, { "≥": atLeast, "=": below < 0.5 ? below - law.cdf(before, ...parameters) : atLeast - above });
    }
    return Object.entries(lines).map(([sign, chance]) => `P(X ${sign} ${shown(x)}) = ${shown(chance)}`);
  }

  function build() {
    const choice = element("select", {}, ...Object.keys(LAWS).map((name) => element("option", {}, name)));
    const parameters = element("span", { className: "parameters" });
    const rows = ["value x", "probability q", "arithmetic"].map((name) => element("div", {}, field(name), element("output")));
    const inputs = rows.map((row) => row.querySelector("input"));
    inputs[2].placeholder = "sqrt(2.9/15)";
    const form = element("form", { className: "calculator", ariaLabel: "Calculator" }, element("div", {}, element("label", {}, "distribution", choice), parameters), ...rows);

    /** The lines for one input, from `work(law, its number, the parameters)`. */
    const withLaw = (input, rule, work) => () => {
      const [law, ...wanted] = LAWS[choice.value];
      const number = numberIn(input, rule);
      if (number === null) return [];
      const values = [...parameters.querySelectorAll("input")].map((own, i) => numberIn(own, wanted[i][1]));
      return values.includes(null) ? [`Give the ${wanted[values.indexOf(null)][0]}.`] : work(law, number, values);
    };
    const results = [
      withLaw(inputs[0], ANY, probabilities),
      withLaw(inputs[1], CHANCE, (law, q, values) => [`P(X ≤ x) ${law.whole ? "first reaches" : "="} ${shown(q)} at x = ${shown(law.quantile(q, ...values))}`]),
      () => (inputs[2].value.trim() ? [`= ${shown(Judge.number(inputs[2].value))}`] : []),
    ];

    function update() {
      rows.forEach((row, i) => {
        let lines;
        try {
          lines = results[i]();
        } catch (error) {
          if (!(error instanceof Reader.Unclear)) throw error;
          lines = [error.message];
        }
        row.querySelector("output").replaceChildren(...lines.map((line) => element("span", {}, line)));
      });
    }

    function chooseLaw() {
      parameters.replaceChildren(...LAWS[choice.value].slice(1).map(([name, , start]) => field(name, start)));
    }

    chooseLaw();
    choice.addEventListener("input", chooseLaw);
    form.addEventListener("input", update);
    form.addEventListener("submit", (event) => event.preventDefault());
    return form;
  }

  let calculator;
  let openButton;

  function toggle(button, panel) {
    openButton?.setAttribute("aria-expanded", "false");
    openButton = openButton === button ? null : button;
    calculator ??= build();
    if (!openButton) return calculator.remove();
    button.setAttribute("aria-expanded", "true");
    panel.append(calculator);
    calculator.querySelector("select").focus();
  }

  function offer(panel) {
    if (!panel.querySelector(".answer-box")) return;
    const button = element("button", { type: "button", className: "plain open-calculator" }, "Calculator");
    button.setAttribute("aria-expanded", "false");
    button.addEventListener("click", () => toggle(button, panel));
    (panel.querySelector(".typing-help") ?? panel.appendChild(element("p", { className: "typing-help" }))).prepend(button);
  }

  Tools.forContent((content) => content.querySelectorAll(".answer-boxes").forEach(offer));
})();
