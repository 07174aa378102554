// A drill's variants: showing one, and remembering which were finished and which were missed.
const Drills = (() => {
  const loaded = new Map();
  const addressOf = (drill) => new URL(`${drill.page}.html`, Store.root);
  const doneKey = (drill, mark) => `${drill.id}@${mark}`;
  const missedKey = (drill) => `${drill.id}@missed`; // Its text is the mark of the variant missed.
  const shownKey = (drill) => `${drill.id}@shown`; // Its text is the number of the last variant shown.
  const isDone = (drill, mark) => Store.get(doneKey(drill, mark)).right;

  // They come as a script, since a page on disk can fetch nothing.
  function variantsOf(drill) {
    if (!loaded.has(drill)) {
      loaded.set(drill, new Promise((receive, fail) => {
        const src = new URL(drill.script.split("/").map(encodeURIComponent).join("/"), Store.root);
        document.head.append(Tools.element("script", { src, receive, onerror: () => (loaded.delete(drill), fail()) }));
      }));
    }
    return loaded.get(drill);
  }

  // A miss is a wrong answer, or a solution opened before its part is right. Finishing another variant clears it.
  function follow(drill, body) {
    const { mark } = body.dataset;
    const areRight = (place) => [...place.querySelectorAll(".answer-box")].every((box) => box.dataset.status === "right");
    const miss = () => Store.set(missedKey(drill), { text: mark });
    body.addEventListener("submit", ({ target }) => {
      if (!target.matches(".answer-box")) return;
      if (target.querySelector(".reply").dataset.status === "wrong") miss();
      if (areRight(body) === isDone(drill, mark)) return;
      Store.set(doneKey(drill, mark), { right: areRight(body) });
      if (areRight(body) && Store.get(missedKey(drill)).text !== mark) Store.set(missedKey(drill), { text: "" });
    });
    for (const summary of body.querySelectorAll("details.solution > summary")) {
      summary.addEventListener("click", () => summary.parentElement.open || areRight(summary.closest(".part")) || miss());
    }
  }

  // Puts a variant in the place of an element, and returns it.
  function show(drill, variant, old) {
    const body = Tools.element("template", { innerHTML: variant.html }).content.firstElementChild;
    for (const link of body.querySelectorAll("a[href]")) link.href = new URL(link.getAttribute("href"), addressOf(drill));
    old.replaceWith(body);
    Tools.added(body);
    follow(drill, body);
    Store.set(shownKey(drill), { text: body.dataset.number });
    return body;
  }

  // The number of the first variant after the last one shown that is not done, if there is one.
  function nextNumber(drill, variants, after = Number(Store.get(shownKey(drill)).text)) {
    const numbers = variants.map((_, index) => ((after + index) % variants.length) + 1);
    return numbers.find((number) => number !== after && !isDone(drill, variants[number - 1].mark)) ?? numbers[0];
  }

  function setUp(drill) {
    const section = document.getElementById(drill.anchor);
    let body = section.querySelector(".variant");
    const link = Tools.element("a", { title: "A link to this variant" });
    const [count, message] = [Tools.element("span"), Tools.element("span", { role: "status" })];
    const mark = Tools.element("span", { className: "done", textContent: "done ✓" });
    const linkedNumber = () => (location.hash.startsWith(`#${drill.anchor}-`) ? Number(location.hash.slice(drill.anchor.length + 2)) : 0);

    function describe() {
      Object.assign(link, { textContent: `Variant ${body.dataset.number}`, href: `#${drill.anchor}-${body.dataset.number}` });
      count.textContent = progressOf([drill]);
      mark.hidden = !isDone(drill, body.dataset.mark);
    }

    async function turnTo(choose) {
      const variants = await variantsOf(drill).catch(() => null);
      const number = variants && choose(variants);
      message.textContent = !variants ? "The variants could not be loaded." : variants[number - 1] ? "" : `There is no variant ${number}.`;
      if (!message.textContent && number !== Number(body.dataset.number)) body = show(drill, variants[number - 1], body);
      describe();
    }

    async function another() {
      history.replaceState(null, "", link.href);
      await turnTo((variants) => nextNumber(drill, variants, Number(body.dataset.number)));
      history.pushState(null, "", link.href);
      section.scrollIntoView();
      link.focus({ preventScroll: true });
    }

    async function followLink() {
      if (!linkedNumber()) return;
      await turnTo(linkedNumber);
      section.scrollIntoView();
    }

    const [above, below] = [0, 1].map(() => Tools.element("p", { className: "chapter-tools" }));
    above.append(link, Tools.button("Another one", another), count, message);
    below.append(Tools.element("button", { type: "button", className: "another", textContent: "Another one", onclick: another }));
    section.querySelector("h2").append(mark);
    body.before(above);
    body.after(below);
    follow(drill, body);
    Store.onChange(describe);
    describe();
    addEventListener("hashchange", followLink);
    const last = Number(Store.get(shownKey(drill)).text);
    if (linkedNumber()) followLink();
    else if (last > 1) turnTo((variants) => Math.min(last, variants.length));
  }

  function progressOf(drills) {
    const isOwn = (id) => drills.some((drill) => id.startsWith(`${drill.id}@`));
    const done = Store.drillTasks().filter((id) => isOwn(id) && Store.get(id).right).length;
    return done ? `${done} variant${done > 1 ? "s" : ""} done` : "";
  }

  const here = BOOK.drills.filter((drill) => drill.page === DOCUMENTATION_OPTIONS.pagename);
  here.forEach(setUp);

  return {
    here,
    addressOf,
    variantsOf,
    show,
    nextNumber,
    isDone,
    progressOf,
    missedAt: (drill) => (Store.get(missedKey(drill)).text ? Store.get(missedKey(drill)).at : 0),
    shownAt: (drill) => Store.get(shownKey(drill)).at,
  };
})();
