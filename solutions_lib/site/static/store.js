// What the browser remembers of one book. docs/architecture.md has the formats.
// An entry is {text, checked, right, at}: what a box holds, what was last judged, the mark, and when.
const Store = (() => {
  const VERSION_1 = "solutions:1:";
  const VERSION_2 = "solutions:2:";
  const root = new URL("..", document.currentScript.src);
  const prefixOf = (book) => `${VERSION_2}${JSON.stringify([book.path, book.title])}:`;
  const here = { path: root.pathname, title: BOOK.title };
  const prefix = prefixOf(here);
  const exerciseTasks = BOOK.exercises.flatMap((exercise) => exercise.tasks);
  const isOfADrill = (id) => id.includes("@"); // Such as 20.Aa.z@<the variant's mark>.
  const isHeld = (id) => BOOK.held.includes(id.match(/^[^.]+\.\d+/)?.[0]); // Its solution comes later.
  const isTask = (id) => isOfADrill(id) || isHeld(id) || exerciseTasks.includes(id);
  const known = new Map();
  const listeners = [];

  // A browser may refuse storage, or have no room. The page then works without a memory.
  function withStorage(action) {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  }
  const read = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

  // A page knows neither every drill's variants nor a held exercise's boxes, so these are found in the store itself.
  function storedIds() {
    const keys = withStorage(Object.keys) ?? [];
    const under = (start) => keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
    return [...new Set([...under(prefix), ...under(VERSION_1), ...known.keys()])];
  }
  const drillTasks = () => storedIds().filter(isOfADrill);
  const tasks = () => [...exerciseTasks, ...storedIds().filter((id) => isOfADrill(id) || isHeld(id))];

  function cleaned(entry) {
    const text = (value) => (typeof value === "string" ? value : "");
    return { text: text(entry.text), checked: text(entry.checked), right: entry.right === true, at: Number(entry.at) || 0 };
  }

  // Version 1 named no book, so its items stay where they are, for whichever book they belong to.
  function stored(id) {
    const [entry, old] = [read(prefix + id), read(VERSION_1 + id)];
    if (entry) return cleaned(entry);
    return old ? cleaned({ ...old, checked: old.text, at: 1 }) : null;
  }

  const get = (id) => known.get(id) ?? stored(id) ?? cleaned({});
  const announce = (ids) => ids.length && listeners.forEach((listener) => listener(ids));

  function write(id, entry) {
    known.set(id, entry);
    withStorage((storage) => storage.setItem(prefix + id, JSON.stringify(entry)));
  }

  function takeNewer(entries) {
    const newer = Object.entries(entries).filter(([id, entry]) => entry.at > get(id).at);
    for (const [id, entry] of newer) write(id, cleaned(entry));
    announce(newer.map(([id]) => id));
  }

  // From disk, some browsers keep a store for each file. One hidden page then keeps it for all.
  const keeper = location.protocol === "file:" ? document.createElement("iframe") : null;
  const share = (entries) => keeper?.contentWindow?.postMessage({ prefix, entries }, "*");
  const entriesOf = (ids) => Object.fromEntries(ids.map((id) => [id, get(id)]).filter(([, entry]) => entry.at));
  if (keeper) {
    Object.assign(keeper, { hidden: true, src: new URL("_static/keeper.html", root) });
    keeper.addEventListener("load", () => share(entriesOf([...tasks(), ...known.keys()])));
    addEventListener("message", ({ source, data }) => source === keeper.contentWindow && takeNewer(data));
    document.body.append(keeper);
  }

  function update(changes) {
    const ids = Object.keys(changes);
    for (const id of ids) write(id, { ...get(id), ...changes[id], at: Math.max(Date.now(), get(id).at + 1) });
    share(entriesOf(ids));
    announce(ids);
  }

  function reread(ids) {
    ids.forEach((id) => known.delete(id));
    announce(ids);
  }
  addEventListener("storage", ({ key }) => {
    if (key === null) reread(tasks());
    else if (key.startsWith(prefix)) reread([key.slice(prefix.length)]);
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return; // Only a page that Back has woken can have missed something.
    reread([...tasks(), ...known.keys()]);
    share({});
  });

  // Adds progress from elsewhere, and loses none: a right answer gives way to nothing.
  function add(entries) {
    const changes = {};
    for (const id of Object.keys(entries).filter((task) => isTask(task) && entries[task])) {
      const [theirs, ours] = [cleaned(entries[id]), get(id)];
      const isBetter = theirs.right || (theirs.text && (!ours.text || theirs.at > ours.at));
      if (isBetter && !ours.right) changes[id] = theirs;
    }
    update(changes);
    return Object.keys(changes).length;
  }

  // The progress of books that could be this one, before it was moved or renamed.
  function relatives() {
    const found = new Map();
    for (const key of withStorage(Object.keys) ?? []) {
      const name = key.startsWith(VERSION_2) && key.slice(VERSION_2.length, key.lastIndexOf("]:") + 1);
      if (!name || key.startsWith(prefix)) continue;
      const [path, title] = JSON.parse(name);
      const id = key.slice(prefixOf({ path, title }).length);
      if ((path !== here.path && title !== here.title) || !isTask(id) || !read(key)?.right) continue;
      if (!found.has(name)) found.set(name, { path, title, entries: {} });
      found.get(name).entries[id] = read(key);
    }
    return [...found.values()];
  }

  return {
    root,
    tasks,
    drillTasks,
    get,
    add,
    relatives,
    progress: () => Object.fromEntries(Object.entries(entriesOf(tasks())).filter(([, entry]) => entry.text || entry.right)),
    set: (id, change) => update({ [id]: change }),
    // An empty entry stays behind, or an older copy would come back.
    reset: (ids) => update(Object.fromEntries(ids.map((id) => [id, cleaned({})]))),
    onChange: (listener) => listeners.push(listener),
  };
})();
