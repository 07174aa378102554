// The answer boxes and the ticks. They show what the store holds, and write to it.
// A box sends "box:text" when its text is set for it, and "box:judged" with the judge's result.
(() => {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function hintButton(box) {
    const hint = box.closest(".part").querySelector("details.hint:not([open])");
    if (!hint) return [];
    const button = element("button", { type: "button", className: "plain", textContent: "Open a hint" });
    button.addEventListener("click", () => {
      hint.open = true;
      hint.querySelector("summary").focus();
      button.remove();
    });
    return [" ", button];
  }

  function setUpBox(box) {
    const variant = box.closest(".variant");
    const id = box.dataset.id + (variant ? `@${variant.dataset.mark}` : "");
    const key = JSON.parse(box.dataset.key);
    const [field, reply] = [box.querySelector(".attempt"), box.querySelector(".reply")];
    let repliedTo = null;

    function fit() {
      if (!key.choices) field.rows = field.value.split("\n").length;
    }

    function showReply(text) {
      const result = Judge.judge(key, text);
      repliedTo = text;
      reply.dataset.status = result.status;
      reply.replaceChildren(element("strong", { textContent: result.message }));
      if (result.reading) reply.append(" Read as ", element("code", { textContent: result.reading }));
      if (result.status === "wrong") reply.append(...hintButton(box));
      box.dispatchEvent(new CustomEvent("box:judged", { bubbles: true, detail: result }));
      return result.status;
    }

    function show() {
      const { text, checked, right } = Store.get(id);
      if (field.value !== text) {
        field.value = text;
        box.dispatchEvent(new CustomEvent("box:text", { bubbles: true }));
      }
      fit();
      if (text !== repliedTo) {
        repliedTo = null;
        delete reply.dataset.status;
        reply.replaceChildren();
        if (text && text === checked) showReply(text);
      }
      // The box's status is its mark, which outlasts a draft or an attempt that cannot be read.
      const status = right ? "right" : reply.dataset.status;
      if (status) box.dataset.status = status;
      else delete box.dataset.status;
    }

    field.addEventListener("input", () => Store.set(id, { text: field.value }));
    field.addEventListener("keydown", (event) => {
      if (key.choices || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      box.requestSubmit();
    });
    box.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = field.value;
      const status = showReply(text);
      Store.set(id, status === "unclear" ? { text } : { text, checked: text, right: status === "right" });
    });
    if (!key.choices) box.querySelector(".help span").textContent = Judge.help(key);

    // The book's answer may have been corrected since the attempt was marked.
    const { checked, right } = Store.get(id);
    const status = checked ? Judge.judge(key, checked).status : "unclear";
    if (status !== "unclear" && (status === "right") !== right) Store.set(id, { right: !right });
    // What was typed before this script ran is kept.
    if (field.value) Store.set(id, { text: field.value });
    return [id, show];
  }

  function setUpTick(tick) {
    const { id } = tick.dataset;
    tick.addEventListener("change", () => Store.set(id, { right: tick.checked }));
    return [id, () => (tick.checked = Store.get(id).right)];
  }

  const shows = new Map();
  Store.onChange((ids) => ids.forEach((id) => shows.get(id)?.()));
  Tools.forContent((content) => {
    const boxes = [...content.querySelectorAll(".answer-box")].map(setUpBox);
    for (const [id, show] of [...boxes, ...[...content.querySelectorAll(".tick input")].map(setUpTick)]) {
      shows.set(id, show);
      show();
    }
  });
})();
