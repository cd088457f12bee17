// The menu in a tree's toolbar that chooses what its cards show. card_menu.py fills it.
import { element } from "./dom.js";

export class CardMenu {
  opener = element("summary", { title: "Choose what the cards show" }, "Show");
  panel = element("div", { role: "group", "aria-label": "What the cards show" });
  root = element("details", { class: "te-menu" }, this.opener, this.panel);
  closeFromOutside = ({ target }) => this.root.contains(target) || (this.root.open = false);

  /** `send` gets each action. */
  constructor(send) {
    this.panel.addEventListener("change", ({ target }) => {
      const ticked = [...this.panel.querySelectorAll("input:checked:enabled")].map((box) => box.name);
      send(target.tagName === "SELECT" ? { interest: Number(target.value) } : { ticked });
    });
    this.root.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      this.root.open = false;
      this.opener.focus();
    });
    document.addEventListener("pointerdown", this.closeFromOutside);
  }

  update(menu) {
    this.root.hidden = !menu;
    const given = JSON.stringify(menu);
    if (!menu || given === this.given) return;
    this.given = given;
    const focused = this.panel.contains(document.activeElement) && document.activeElement.name;
    const lines = menu.boxes.map(({ name, label, on, fixed }) => {
      const box = Object.assign(element("input", { type: "checkbox", name }), { checked: on, disabled: fixed });
      return element("label", {}, box, label);
    });
    if (menu.classes.length) {
      const options = menu.classes.map(([value, name]) => element("option", { value }, name));
      const select = Object.assign(element("select", { name: "interest" }, ...options), { value: menu.interest });
      lines.unshift(element("label", {}, "Rate of", select));
    }
    this.panel.replaceChildren(...lines);
    if (focused) this.panel.querySelector(`[name=${focused}]`)?.focus();
  }

  close() {
    document.removeEventListener("pointerdown", this.closeFromOutside);
  }
}
