// Help with typing into an answer box: the input typeset as it is typed, and keys for its symbols.
(() => {
  const PAUSE = 120; // Milliseconds without a key before the preview is redrawn.
  const PLAIN_NUMBER = /^\s*[-−]?[\d.]*\s*$/;
  const NAMES = {
    "x̄": "x bar", "xᵢ": "x sub i", Σ: "sum", "√": "square root", "²": "squared", "^": "power", "/": "divided by",
    "(": "open bracket", ")": "close bracket", "+": "plus", "−": "minus", "=": "equals", "±": "plus or minus",
    "∞": "infinity", "[": "open square bracket", "]": "close square bracket", Φ: "Phi", "↵": "new line",
  };
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function keysFor(key) {
    const symbols = Judge.offered(key).filter((symbol) => !/^[A-Za-z]+$/.test(symbol));
    const data = key.samples.length ? ["x̄", "Σ", "xᵢ"] : [];
    const lists = key.shape.length ? ["[", "]", ...(key.shape.length === 1 ? ["±", "∞"] : [])] : [];
    return [...symbols, ...data, ...lists, "(", ")", "/", "^", "²", "√", "+", "−", "Φ", "=", "↵"];
  }

  function keyRow(key, field) {
    const row = element("div", { className: "symbol-keys", role: "group", ariaLabel: "Symbols" });
    for (const symbol of keysFor(key)) {
      const button = element("button", { type: "button", textContent: symbol, title: NAMES[symbol] ?? "", tabIndex: -1 });
      // The field keeps the focus, so that a phone's keyboard stays open.
      button.addEventListener("mousedown", (event) => event.preventDefault());
      button.addEventListener("click", () => {
        field.setRangeText(symbol === "↵" ? "\n" : symbol, field.selectionStart, field.selectionEnd, "end");
        field.focus();
        field.dispatchEvent(new Event("input", { bubbles: true }));
      });
      row.append(button);
    }
    return row;
  }

  function setUp(box, field) {
    const [key, preview] = [JSON.parse(box.dataset.key), box.querySelector(".preview")];
    let timer;

    function redraw() {
      const isPlain = PLAIN_NUMBER.test(field.value);
      const latex = isPlain ? "" : Judge.preview(key, field.value);
      // Half-typed input leaves the last reading in place, faded, so that the page does not jump.
      preview.classList.toggle("outdated", !isPlain && !latex);
      if (isPlain) preview.replaceChildren();
      else if (latex) Typeset.show(preview, `\\displaystyle ${latex}`);
    }

    function redrawSoon() {
      clearTimeout(timer);
      timer = setTimeout(redraw, PAUSE);
    }

    field.addEventListener("input", redrawSoon);
    box.addEventListener("box:text", redrawSoon);
    field.addEventListener("focus", () => {
      if (box.classList.contains("typing")) return;
      document.querySelector(".answer-box.typing")?.classList.remove("typing");
      box.classList.add("typing");
      if (box.querySelector(".symbol-keys")) return;
      const tip = element("p", { className: "new-line-tip", textContent: "Shift+Enter starts a new line of working." });
      preview.after(keyRow(key, field));
      box.querySelector(".help").after(tip);
    });
    if (field.value) redrawSoon();
  }

  Tools.forContent((content) => content.querySelectorAll("textarea.attempt").forEach((field) => setUp(field.closest(".answer-box"), field)));
})();
