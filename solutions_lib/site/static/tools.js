// A chapter's tools: the switch for code, printing and downloads; and the drawers on a phone.
const Tools = (() => {
  const SHOW_CODE = "setting.code";
  const root = document.documentElement;
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (label, onclick) => element("button", { type: "button", className: "plain", textContent: label, onclick });

  // A drill's variant arrives after the page, and needs the same setting up.
  const setUps = [];
  const forContent = (setUp) => (setUps.push(setUp), setUp(document));
  const added = (content) => [Typeset.add, ...setUps].forEach((setUp) => setUp(content));

  function download(name, content) {
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    element("a", { href, download: name }).click();
  }

  // From disk, a browser shows a linked file instead of saving it. A script carries a copy.
  function downloadFromDisk(event) {
    event.preventDefault();
    const { path } = event.currentTarget.dataset;
    const receive = (encoded) => download(path.split("/").pop(), Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0)));
    const address = `_static/downloads/${path.split("/").map(encodeURIComponent).join("/")}.js`;
    document.head.append(element("script", { src: new URL(address, Store.root), receive }));
  }

  function codeSwitch() {
    const box = element("input", { type: "checkbox", onchange: () => Store.set(SHOW_CODE, { right: box.checked }) });
    function show() {
      box.checked = Store.get(SHOW_CODE).right;
      document.querySelectorAll("details.code").forEach((fold) => (fold.open = box.checked));
    }
    Store.onChange((ids) => ids.includes(SHOW_CODE) && show());
    forContent(() => Store.get(SHOW_CODE).right && show());
    const label = element("label");
    label.append(box, " Show all code");
    return label;
  }

  async function printWith(solutions) {
    const folds = [...document.querySelectorAll("details.hint:not(.repeated), details.solution")];
    const wereOpen = folds.map((fold) => fold.open);
    root.dataset.printing = solutions ? "solutions" : "problems";
    if (solutions) folds.forEach((fold) => (fold.open = true));
    await Typeset.all();
    addEventListener("afterprint", () => {
      delete root.dataset.printing;
      folds.forEach((fold, index) => (fold.open = wereOpen[index]));
    }, { once: true });
    print();
  }

  function printInLight() {
    const { theme } = root.dataset;
    root.dataset.theme = "light";
    addEventListener("afterprint", () => (root.dataset.theme = theme), { once: true });
  }

  function mendDrawers() {
    // The theme gives its button the focus when a drawer closes, and the page jumps to it.
    for (const toggle of document.querySelectorAll("button.sidebar-toggle")) {
      toggle.focus = () => HTMLElement.prototype.focus.call(toggle, { preventScroll: true });
    }
    for (const toggle of document.querySelectorAll(".bd-sidenav details > summary")) {
      toggle.ariaLabel = `Pages under ${toggle.closest("li").querySelector("a").textContent}`;
    }
    for (const link of document.querySelectorAll(".bd-sidebar-primary a, .bd-sidebar-secondary a")) {
      link.addEventListener("click", () => document.querySelectorAll("input.sidebar-toggle").forEach((box) => (box.checked = false)));
    }
  }

  const bar = document.querySelector(".chapter-tools") ?? element("p", { className: "chapter-tools" });
  const hasExercises = document.querySelector("section.exercise");
  if (hasExercises) bar.append(button("Print the problems", () => printWith(false)));
  if (document.querySelector("section.exercise details.solution")) bar.append(button("Print with solutions", () => printWith(true)));
  if (document.querySelector("details.code")) bar.append(codeSwitch());
  if (bar.children.length && !bar.isConnected) document.querySelector(".bd-article h1")?.after(bar);
  if (location.protocol === "file:") bar.querySelectorAll("a[download]").forEach((link) => link.addEventListener("click", downloadFromDisk));
  addEventListener("beforeprint", printInLight);
  mendDrawers();
  return { bar, element, button, download, forContent, added };
})();
