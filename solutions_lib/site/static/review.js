// The mixed review: drills from chosen lectures, without their names. Those that were missed come first.
(() => {
  const place = document.querySelector(".review");
  if (!place || !BOOK.drills.length) return;
  const LEFT_OUT = "setting.review"; // Its text lists the chapters that are not chosen, one to a line.
  const { element, button } = Tools;
  const chapters = new Map(BOOK.drills.map((drill) => [drill.chapter, drill.lecture]));
  const leftOut = () => Store.get(LEFT_OUT).text.split("\n");
  const leaveOut = (names) => Store.set(LEFT_OUT, { text: names.join("\n") });
  const chosen = () => BOOK.drills.filter((drill) => !leftOut().includes(drill.chapter));
  const ticks = new Map();
  const [summary, status, name] = [element("summary"), element("p", { role: "status", tabIndex: -1 }), element("p", { className: "next-exercise" })];
  let [body, current] = [element("div"), null];

  function chooser() {
    const list = element("div", { className: "lectures" });
    for (const [chapter, title] of chapters) {
      const onchange = () => leaveOut([...ticks.keys()].filter((key) => !ticks.get(key).checked));
      ticks.set(chapter, element("input", { type: "checkbox", onchange }));
      list.appendChild(element("label")).append(ticks.get(chapter), ` ${title}`);
    }
    const tools = element("p", { className: "chapter-tools" });
    tools.append(button("All", () => leaveOut([])), button("None", () => leaveOut([...chapters.keys()])));
    const fold = element("details", { className: "fold", open: true });
    fold.appendChild(summary);
    fold.appendChild(element("div")).append(tools, list);
    return fold;
  }

  // The oldest miss; or else one of those that have waited longest. The same drill never comes twice running.
  function nextDrill() {
    const others = chosen().filter((drill, _, all) => drill !== current || all.length === 1);
    const missed = others.filter(Drills.missedAt).sort((a, b) => Drills.shownAt(a) - Drills.shownAt(b));
    const shuffled = others.map((drill) => [Math.random(), drill]).sort(([a], [b]) => a - b).map(([, drill]) => drill);
    const waiting = shuffled.sort((a, b) => Drills.shownAt(a) - Drills.shownAt(b));
    return missed[0] ?? waiting[Math.floor(Math.random() * Math.ceil(waiting.length / 2))];
  }

  async function pose() {
    const drill = nextDrill();
    if (!drill) return (status.textContent = "Choose at least one lecture.");
    const variants = await Drills.variantsOf(drill).catch(() => null);
    if (!variants) return (status.textContent = "The problem could not be loaded.");
    status.textContent = Drills.missedAt(drill) ? "You missed one like this before." : "A new problem.";
    // The first variant is the one on the drill's own page, under its name.
    const number = Drills.nextNumber(drill, variants, Drills.shownAt(drill) ? undefined : 1);
    body = Drills.show(drill, variants[number - 1], body);
    for (const label of body.querySelectorAll("label .visually-hidden")) label.textContent = label.textContent.replace(drill.id, "");
    current = drill;
    fold.open = false;
    next.textContent = "Another one";
    describe();
    fold.scrollIntoView();
    status.focus({ preventScroll: true });
  }

  function describe() {
    ticks.forEach((tick, chapter) => (tick.checked = !leftOut().includes(chapter)));
    const missed = chosen().filter(Drills.missedAt).length;
    summary.textContent = `Lectures: ${new Set(chosen().map((drill) => drill.chapter)).size} of ${chapters.size}${missed ? `, with ${missed} missed` : ""}`;
    name.hidden = !current || !Drills.isDone(current, body.dataset.mark);
    if (name.hidden) return name.replaceChildren();
    const href = `${Drills.addressOf(current)}#${current.anchor}-${body.dataset.number}`;
    name.replaceChildren("Done. That was ", element("a", { href, textContent: current.title }), ".");
  }

  const fold = chooser();
  const next = element("button", { type: "button", className: "another", textContent: "Start", onclick: pose });
  place.append(fold, status, body, name, next);
  Store.onChange(describe);
  describe();
})();
