// The answer boxes, and the progress that the browser remembers.
// Storage: one item for each box, "solutions:1:<id>" -> {"text": what was typed, "right": boolean}.
(() => {
  const PREFIX = "solutions:1:";
  const boxes = [...document.querySelectorAll(".answer-box")];

  // A browser may refuse storage. The boxes then work without a memory.
  function withStorage(action) {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  }
  const saved = (id) => withStorage((storage) => JSON.parse(storage.getItem(PREFIX + id)));
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const chapterOf = (address) => new URL(address).pathname.split("/").pop().replace(/\.html$/, "");

  function showProgress() {
    for (const place of document.querySelectorAll("[data-progress]")) {
      const ids = BOX_IDS[place.dataset.progress];
      const right = ids.filter((id) => saved(id)?.right).length;
      place.textContent = place.matches(".badge-progress") ? (right ? `${right}/${ids.length}` : "") : `${right} of ${ids.length} right`;
    }
  }

  function mark(box) {
    const [field, reply] = [box.querySelector("input, select"), box.querySelector(".reply")];
    const result = Judge.judge(JSON.parse(box.dataset.key), field.value);
    box.dataset.status = result.status;
    reply.replaceChildren(element("strong", { textContent: result.message }));
    if (result.reading) reply.append(" Read as ", element("code", { textContent: result.reading }));
    const attempt = { text: field.value, right: result.status === "right" };
    if (field.value.trim()) withStorage((storage) => storage.setItem(PREFIX + box.dataset.id, JSON.stringify(attempt)));
  }

  function clearMark(box) {
    delete box.dataset.status;
    box.querySelector(".reply").replaceChildren();
  }

  function resetButton(label, ids) {
    const button = element("button", { type: "button", className: "reset", textContent: label });
    button.addEventListener("click", () => {
      if (!confirm(`${label}? The answers you typed will be forgotten.`)) return;
      withStorage((storage) => ids.forEach((id) => storage.removeItem(PREFIX + id)));
      for (const box of boxes) {
        box.reset();
        clearMark(box);
      }
      showProgress();
    });
    return button;
  }

  for (const box of boxes) {
    const key = JSON.parse(box.dataset.key);
    if (!key.choices) box.querySelector(".help span").textContent = Judge.help(key);
    box.addEventListener("input", () => clearMark(box));
    box.addEventListener("submit", (event) => {
      event.preventDefault();
      mark(box);
      showProgress();
    });
    const earlier = saved(box.dataset.id)?.text;
    if (earlier) {
      box.querySelector("input, select").value = earlier;
      mark(box);
    }
  }

  const here = chapterOf(location.href);
  if (Object.hasOwn(BOX_IDS, here)) {
    const count = element("span");
    count.dataset.progress = here;
    document.querySelector(".chapter-tools").append(count, resetButton("Reset this chapter", BOX_IDS[here]));
  }
  for (const link of document.querySelectorAll(".bd-sidenav a")) {
    if (!Object.hasOwn(BOX_IDS, chapterOf(link.href))) continue;
    link.appendChild(element("span", { className: "badge-progress" })).dataset.progress = chapterOf(link.href);
  }
  document.querySelector("td [data-progress]")?.closest("table").after(resetButton("Reset all progress", Object.values(BOX_IDS).flat()));
  addEventListener("storage", showProgress);
  showProgress();
})();
