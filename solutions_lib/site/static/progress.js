// Which exercises are done, wherever the book names them; and saving, loading and resetting that.
(() => {
  const FORMAT = "solutions-progress";
  const LARGEST_FILE = 5e6; // A browser's whole store is about this size.
  const page = DOCUMENTATION_OPTIONS.pagename;
  const addressOf = (name) => new URL(`${name}.html`, Store.root).href;
  const isDone = (exercise) => exercise.tasks.every((id) => Store.get(id).right);
  const exercisesOn = (name) => BOOK.exercises.filter((exercise) => exercise.page === name);
  const views = [];

  function addDoneMark(parent, exercise, text) {
    const mark = Tools.element("span", { className: "done", textContent: text, role: "img", ariaLabel: "done" });
    parent.append(mark);
    views.push(() => (mark.hidden = !isDone(exercise)));
  }

  function addCount(place, exercises, words) {
    views.push(() => (place.textContent = words(exercises.filter(isDone).length, exercises.length)));
  }

  function markExercises() {
    const byAnchor = new Map(BOOK.exercises.map((exercise) => [`#${exercise.anchor}`, exercise]));
    for (const link of document.querySelectorAll(".bd-toc-nav a, .bd-article td a")) {
      if (byAnchor.has(link.hash)) addDoneMark(link, byAnchor.get(link.hash), "✓");
    }
    for (const exercise of exercisesOn(page)) {
      addDoneMark(document.getElementById(exercise.anchor).querySelector("h2"), exercise, "done ✓");
    }
    for (const link of document.querySelectorAll(".bd-sidenav a")) {
      const exercises = BOOK.exercises.filter((exercise) => addressOf(exercise.page) === link.href.split("#")[0]);
      const badge = link.appendChild(Tools.element("span", { className: "badge-progress" }));
      addCount(badge, exercises, (done, all) => (!done ? "" : done < all ? `${done}/${all}` : "✓"));
    }
  }

  // The first exercise that is not done, from the one that was last worked on.
  function nextExercise() {
    const worked = ({ tasks }) => Math.max(...tasks.map(Store.get).map(({ text, right, at }) => (text || right ? at : 0)));
    const times = BOOK.exercises.map(worked);
    const latest = times.indexOf(Math.max(...times));
    return [...BOOK.exercises.slice(latest), ...BOOK.exercises].find((exercise) => !isDone(exercise));
  }

  function nextOffer() {
    const offer = Tools.element("p", { className: "next-exercise" });
    views.push(() => {
      const next = nextExercise();
      if (!next) return offer.replaceChildren(BOOK.held.length ? "Every exercise with a solution so far is done." : "Every exercise is done.");
      const link = Tools.element("a", { href: `${addressOf(next.page)}#${next.anchor}`, textContent: next.title });
      offer.replaceChildren(Object.keys(Store.progress()).length ? "Next: " : "Start with ", link);
    });
    return offer;
  }

  const resetButton = (label, ids) =>
    Tools.button(label, () => confirm(`${label}? The answers you typed will be forgotten.`) && Store.reset(ids()));

  function save() {
    const progress = { format: FORMAT, version: 2, book: BOOK.title, entries: Store.progress() };
    Tools.download("progress.json", JSON.stringify(progress, null, 1));
  }

  async function load(file) {
    const progress = file.size <= LARGEST_FILE && (await file.text().then(JSON.parse).catch(() => null));
    if (progress?.format !== FORMAT || !progress.entries) return `${file.name} is not a file of saved progress.`;
    if (progress.version !== 2) return `${file.name} was saved by a newer version of the book.`;
    if (progress.book !== BOOK.title && !confirm(`This progress is from “${progress.book}”. Load it into this book?`)) {
      return "Nothing was loaded.";
    }
    return `Loaded: ${Store.add(progress.entries)} of your answers and ticks were new here.`;
  }

  function progressTools() {
    const message = Tools.element("span", { role: "status" });
    const chooser = Tools.element("input", { type: "file", accept: ".json,application/json", hidden: true });
    chooser.addEventListener("change", async () => {
      if (chooser.files.length) message.textContent = await load(chooser.files[0]);
      chooser.value = "";
    });
    const tools = Tools.element("p", { className: "chapter-tools" });
    tools.append(Tools.button("Save progress to a file", save), Tools.button("Load progress", () => chooser.click()), chooser);
    for (const { path, title, entries } of Object.keys(Store.progress()).length ? [] : Store.relatives()) {
      tools.append(Tools.button(`Copy my progress from ${title === BOOK.title ? path : title}`, () => Store.add(entries)));
    }
    tools.append(resetButton("Reset all progress", Store.tasks), message);
    return tools;
  }

  markExercises();
  if (exercisesOn(page).length) {
    const count = Tools.element("span");
    count.dataset.progress = page;
    Tools.bar.append(count, resetButton("Reset this chapter", () => exercisesOn(page).flatMap((exercise) => exercise.tasks)));
  }
  if (Drills.here.length) {
    const isHere = (id) => Drills.here.some((drill) => id.match(/^[^.]+\.[A-Z]+/)?.[0] === drill.id);
    Tools.bar.append(resetButton("Reset these drills", () => Store.drillTasks().filter(isHere)));
  }
  for (const place of document.querySelectorAll("[data-progress]")) {
    const drills = BOOK.drills.filter((drill) => drill.chapter === place.dataset.progress);
    const ofDrills = () => Drills.progressOf(drills).replace(/^(?=.)/, "; in the drills, ");
    addCount(place, exercisesOn(place.dataset.progress), (done, all) => `${done} of ${all} done${ofDrills()}`);
  }
  const table = document.querySelector("td [data-progress]")?.closest(".pst-scrollable-table-container");
  if (BOOK.exercises.length + BOOK.held.length && page === BOOK.front) {
    const section = document.querySelector(".bd-article section");
    if (BOOK.exercises.length) section.querySelector("h1").after(nextOffer());
    if (table) table.after(progressTools());
    else section.append(progressTools());
  }
  const show = () => views.forEach((view) => view());
  Store.onChange(show);
  show();
})();
