// Added to each page by `solutions serve`: shows how the build went, and reloads after a new one.
(() => {
  const edition = document.currentScript.dataset.edition;
  const storageKey = `solutions:preview:${location.pathname}`;
  const POLL_MILLISECONDS = 400;

  // A fold is known by its section and its summary, so an edit elsewhere does not lose it.
  function namedFolds() {
    const counts = new Map();
    const ownName = (fold) => fold.querySelector("summary")?.textContent.trim();
    return [...document.querySelectorAll("details")].map((fold) => {
      const name = `${fold.parentElement.closest("[id]")?.id} ${ownName(fold)}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [`${name} ${counts.get(name)}`, fold];
    });
  }

  function reload() {
    const open = namedFolds().filter(([, fold]) => fold.open).map(([name]) => name);
    sessionStorage.setItem(storageKey, JSON.stringify(open));
    location.reload();
  }

  const wasOpen = JSON.parse(sessionStorage.getItem(storageKey)) ?? [];
  sessionStorage.removeItem(storageKey);
  for (const [name, fold] of namedFolds()) if (wasOpen.includes(name)) fold.open = true;

  const notice = document.createElement("pre");
  notice.className = "preview-notice mathjax_ignore";
  notice.setAttribute("role", "alert");
  notice.style.cssText = `position: fixed; z-index: 9999; inset: auto 0 0; max-height: 50vh; margin: 0;
    padding: 0.6em 1em; overflow: auto; white-space: pre-wrap; color: white; border: 0; border-radius: 0`;
  notice.hidden = true;
  document.body.append(notice);

  function show(text, isFault) {
    if (notice.textContent !== text) notice.textContent = text;
    notice.style.background = isFault ? "#8b1a1a" : "#444";
    notice.style.display = text ? "block" : "none";
    notice.hidden = !text;
  }

  async function poll() {
    try {
      const status = await (await fetch("/.preview/status")).json();
      if (status.edition !== edition) return reload();
      const fault = status.fault && `This page is out of date. ${status.fault}`;
      show([status.is_building && "Building…", fault].filter(Boolean).join("\n"), fault);
    } catch {
      show("This page is no longer updated: solutions serve has stopped.", false);
    }
    setTimeout(poll, POLL_MILLISECONDS);
  }
  poll();
})();
