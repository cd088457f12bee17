// HTML from the server, which reports clicks on elements that have data-pick.
import { element, instance } from "./dom.js";

class HtmlView {
  root = element("div");

  constructor() {
    // Asking how far a table is scrolled would make the browser lay the page out.
    this.root.addEventListener("scroll", ({ target }) => (this.scrolled = target.scrollLeft), true);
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
    this.root.innerHTML = this.html = data.html;
    if (this.scrolled) this.root.querySelector(".te-scroll")?.scrollTo(this.scrolled, 0);
    if (place >= 0) (buttons().find((button) => button.dataset.pick === focused) ?? buttons()[place])?.focus();
  }
}

export default (component) => instance(component, HtmlView);
