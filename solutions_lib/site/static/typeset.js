// Typesets the math on screen first, the rest of the open page next, and folded math on demand.
(() => {
  const waiting = new Set(document.querySelectorAll(".math"));
  const isOpen = (element) => !element.closest("details:not([open]) > :not(summary)");

  function typeset(elements) {
    elements.forEach((element) => waiting.delete(element));
    if (elements.length) MathJax.typeset(elements);
    for (const element of elements) {
      // An equation that scrolls sideways must be reachable by keyboard.
      if (element.scrollWidth > element.clientWidth + 1) element.tabIndex = 0;
    }
  }

  function typesetOnScreen() {
    typeset([...waiting].filter(isOpen).filter((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom >= 0 && top <= innerHeight;
    }));
  }

  function typesetRest() {
    const batch = [...waiting].filter(isOpen).slice(0, 40);
    typeset(batch);
    if (batch.length) setTimeout(typesetRest);
  }

  function start() {
    document.getElementById(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView({ behavior: "instant" });
    typesetOnScreen();
    // Let the first screen get its fonts and be painted before more work begins.
    requestAnimationFrame(() => document.fonts.ready.then(() => setTimeout(typesetRest, 100)));
    document.addEventListener("toggle", () => {
      typesetOnScreen();
      typesetRest();
    }, true);
    addEventListener("beforeprint", () => typeset([...waiting]));
  }

  // MathJax's own promise also waits for the theme's scripts, which the math does not need.
  if (window.MathJax?.typeset) start();
  else window.MathJax?.startup?.promise?.then(start);
})();
