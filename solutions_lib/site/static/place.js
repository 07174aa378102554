// The reader's place: it holds while math is typeset, and returns after Back or a reload.
const Place = (() => {
  const folds = [...document.querySelectorAll(".bd-article details")];
  const blocks = [...document.querySelectorAll(".bd-article :is(h1, h2, h3, p, div.math, figure, summary, .cell_input, tr)")];
  const key = () => `solutions:place:${location.pathname}${location.hash}`;
  const top = (element) => element.getBoundingClientRect().top;
  const isShown = (element) => !element.closest("details:not([open]) > :not(summary)");
  const firstOnScreen = () => blocks.find((block) => isShown(block) && block.getClientRects().length && top(block) >= 0);

  function linked() {
    try {
      return document.getElementById(decodeURIComponent(location.hash.slice(1)));
    } catch {
      return null; // Such as #100%, which names nothing.
    }
  }

  function reveal(element) {
    for (let fold = element?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    element?.scrollIntoView();
  }

  // A browser may refuse storage. The page then opens at its link.
  function withStorage(action) {
    try {
      return action(sessionStorage);
    } catch {
      return null;
    }
  }

  function remember() {
    const block = firstOnScreen();
    const place = { open: folds.map((fold) => fold.open), block: blocks.indexOf(block), top: block && top(block) };
    withStorage((storage) => storage.setItem(key(), JSON.stringify(place)));
    // The browser's own guess is in pixels, on a page that is not yet unfolded or typeset.
    history.scrollRestoration = "manual";
  }

  function restore({ open, block, top: wanted }) {
    if (open.length === folds.length) folds.forEach((fold, index) => (fold.open = open[index]));
    if (blocks[block]) scrollBy(0, top(blocks[block]) - wanted);
  }

  const isReturn = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const earlier = isReturn && withStorage((storage) => JSON.parse(storage.getItem(key())));
  const arrive = () => (earlier ? restore(earlier) : reveal(linked()));
  arrive();

  // Figures, fonts and the other scripts move the page until it has loaded.
  let hasMoved = false;
  for (const type of ["wheel", "touchstart", "keydown", "pointerdown"]) addEventListener(type, () => (hasMoved = true), { passive: true });
  addEventListener("load", () => hasMoved || arrive());
  addEventListener("pageshow", () => setTimeout(() => (history.scrollRestoration = "auto")));
  addEventListener("pagehide", remember);
  addEventListener("hashchange", () => linked()?.closest("details:not([open])") && reveal(linked()));

  return {
    // Makes a change to the page without moving what the reader is looking at.
    keep(change) {
      const block = scrollY ? firstOnScreen() : null;
      const before = block && top(block);
      change();
      const shift = block ? top(block) - before : 0;
      if (Math.abs(shift) >= 1) scrollBy(0, shift);
    },
  };
})();
