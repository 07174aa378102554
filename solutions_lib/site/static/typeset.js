// Typesets the math on screen first, the rest of the open page next, and folded math on demand.
const Typeset = (() => {
  const BATCH = 40;
  const SCROLLERS = "div.math, .bd-article p, .answer-box label, .pst-scrollable-table-container";
  const waiting = new Set(document.querySelectorAll(".math:not([data-latex])")); // The build has done the others.
  const isOpen = (element) => !element.closest("details:not([open]) > :not(summary)");

  // MathJax's own promise also waits for the theme's scripts, which the math does not need.
  const ready = window.MathJax?.typeset ? Promise.resolve() : window.MathJax?.startup?.promise ?? new Promise(() => {});

  // What is wider than the page says so, and can be scrolled by keyboard.
  function showOverflow(element) {
    const hidden = element.scrollWidth - element.clientWidth;
    element.classList.toggle("scrolls", hidden > 2);
    element.classList.toggle("has-more", hidden - element.scrollLeft > 2);
    if (hidden > 2) element.tabIndex = 0;
  }
  const sizes = new ResizeObserver((changes) => requestAnimationFrame(() => changes.forEach(({ target }) => showOverflow(target))));

  function watchOverflow(element) {
    sizes.unobserve(element); // Observing afresh reports its size at once.
    sizes.observe(element);
  }

  function markConfirmedRows(display) {
    const rows = display.querySelector("mjx-itable")?.children ?? [];
    for (const row of display.dataset.confirmedRows.split(" ")) rows[row]?.classList.add("confirmed");
  }

  function finish(element) {
    if (element.dataset.confirmedRows) markConfirmedRows(element);
    const scroller = element.closest(SCROLLERS);
    if (scroller) watchOverflow(scroller);
  }

  function typeset(elements) {
    if (!elements.length) return;
    elements.forEach((element) => waiting.delete(element));
    MathJax.typeset(elements);
    MathJax.typesetClear(); // Or each call would work through all the earlier formulas again.
    elements.forEach(finish);
  }

  function onScreen() {
    const found = [];
    for (const element of document.querySelectorAll(".bd-article .math")) {
      if (!waiting.has(element) || !isOpen(element)) continue;
      const { top, bottom } = element.getBoundingClientRect();
      if (top > 2 * innerHeight) break;
      if (bottom >= 0 && top <= innerHeight) found.push(element);
    }
    return found;
  }

  function typesetOnScreen() {
    // Math is shorter than its LaTeX, so typesetting some can bring more on to the screen.
    for (let found = onScreen(); found.length; found = onScreen()) Place.keep(() => typeset(found));
  }

  let timer;
  function typesetRest() {
    clearTimeout(timer);
    typesetOnScreen();
    const batch = [...waiting].filter(isOpen).slice(0, BATCH);
    Place.keep(() => typeset(batch));
    if (batch.length) timer = setTimeout(typesetRest);
  }

  ready.then(() => {
    // The build read the page from its top, so definitions come first wherever they stand.
    const definition = new RegExp(BOOK.definition);
    typeset([...waiting].filter((element) => definition.test(element.textContent)));
    typesetOnScreen();
    // Let the first screen get its fonts and be painted before more work begins.
    requestAnimationFrame(() => document.fonts.ready.then(() => (timer = setTimeout(typesetRest, 100))));
    document.addEventListener("toggle", () => requestAnimationFrame(typesetRest), true);
    addEventListener("beforeprint", () => typeset([...waiting]));
  });
  document.querySelectorAll(".math[data-latex]").forEach(finish);
  addEventListener("load", () => document.querySelectorAll(".pst-scrollable-table-container").forEach(watchOverflow));
  document.addEventListener("scroll", ({ target }) => target.matches?.(".scrolls") && showOverflow(target), true);

  return {
    // Takes on the math of content that has just joined the page.
    add(content) {
      waiting.forEach((element) => element.isConnected || waiting.delete(element));
      content.querySelectorAll(".math").forEach((element) => waiting.add(element));
      ready.then(typesetRest);
    },
    // Shows some LaTeX in an element, in place of what it held.
    async show(element, latex) {
      await ready;
      element.replaceChildren(MathJax.tex2chtml(latex, { display: false }));
      MathJax.startup.document.reset().updateDocument(); // Adds the styles of new characters.
    },
    // Resolves when the whole page is typeset and its fonts have come.
    async all() {
      await ready;
      typeset([...waiting]);
      document.body.getBoundingClientRect();
      await document.fonts.ready;
    },
  };
})();
