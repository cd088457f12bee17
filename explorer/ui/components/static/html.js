// HTML from the server, which reports clicks on elements that have data-pick.
import { element, instance, morphChildren } from "./dom.js";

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
