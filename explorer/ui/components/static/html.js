// HTML from the server, which reports clicks on elements that have data-pick.
import { element, instance } from "./dom.js";

/** Make `old` like `fresh`, and return the one that stands. What is left alone need not be laid out again. */
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
    return fresh;
  }
  if (old.isEqualNode(fresh)) return old;
  if (!old.attributes) return Object.assign(old, { data: fresh.data });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  morphChildren(old, [...fresh.childNodes]);
  return old;
}

/** As `replaceChildren`, by `morph`. */
function morphChildren(parent, children) {
  const before = [...parent.childNodes];
  children.forEach((child, at) => (before[at] ? morph(before[at], child) : parent.append(child)));
  for (const spare of before.slice(children.length)) spare.remove();
}

class HtmlView {
  root = element("div");

  constructor() {
    this.root.addEventListener("click", ({ target, detail: clicks }) => {
      const pick = target.closest("[data-pick]")?.dataset.pick;
      // The second half of a double click may land on what the first has put there.
      if (pick !== undefined && clicks < 2) this.send("pick", pick);
    });
  }

  update({ data, setTriggerValue }) {
    this.send = setTriggerValue;
    if (data.html === this.html) return;
    const buttons = () => [...this.root.querySelectorAll("button[data-pick]")];
    const [focused, place] = [document.activeElement?.dataset.pick, buttons().indexOf(document.activeElement)];
    const fresh = element("div");
    fresh.innerHTML = this.html = data.html;
    morphChildren(this.root, [...fresh.childNodes]);
    if (place >= 0) (buttons().find((button) => button.dataset.pick === focused) ?? buttons()[place])?.focus();
  }
}

export default (component) => instance(component, HtmlView);
