// A button that copies a link: this page's own, or one with another `page` and `query`.
import { mergeHistorySteps } from "./compat.js";
import { element, instance } from "./dom.js";

const CHAIN = "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 014 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 01-4-4l1-1";
const OWN_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];
const SHOWN_MS = 6000;
// Proxies such as nginx and Apache refuse a request whose first line passes 8 kB.
const LONGEST = 8000;
const TOO_LONG = "It is over 8 kB, which many servers refuse: press Save and send the project file instead.";

// Every page has this button, so this runs once a visit.
mergeHistorySteps();

class LinkButton {
  label = element("span");
  button = element("button", {}, element("svg", { viewBox: "0 0 16 16" }, element("path", { d: CHAIN })), this.label);
  field = element("input", { readonly: "", "aria-label": "The link" });
  said = element("p", { role: "status" });
  bubble = element("div", { class: "te-copied", hidden: "" }, this.said, this.field);
  root = element("div", { class: "te-link" }, this.button, this.bubble);

  constructor() {
    this.button.addEventListener("click", () => this.copy());
    this.root.addEventListener("keydown", ({ key }) => key === "Escape" && this.dismiss());
  }

  update({ data }) {
    this.data = data;
    this.label.textContent = this.button.ariaLabel = data.label;
    if (this.bubble.hidden || this.link() === this.field.value) return;
    // What was typed just before the click reaches the server only as the click takes the focus.
    if (this.root.contains(document.activeElement)) this.copy();
    else this.dismiss();
  }

  link() {
    const { page, query } = this.data;
    const url = new URL(page === null ? location.pathname : `./${page}`, location.href);
    url.search = new URLSearchParams(query);
    return url.href;
  }

  copy() {
    this.bubble.hidden = false;
    this.field.value = this.link();
    this.field.focus();
    this.field.select();
    // navigator.clipboard exists only on https and localhost, and a classroom has neither.
    const copied = document.execCommand("copy");
    const local = OWN_COMPUTER.includes(location.hostname)
      ? "It opens only on this computer: to share it, open the app by its network address first."
      : "";
    const long = this.field.value.length > LONGEST;
    const remarks = long ? [TOO_LONG] : [this.data.note, local];
    this.said.textContent = [copied ? "Copied." : "Copy this link.", ...remarks].join(" ");
    clearTimeout(this.showing);
    if (!copied) return;
    this.button.focus();
    this.showing = setTimeout(() => document.activeElement !== this.field && this.dismiss(), SHOWN_MS);
  }

  dismiss() {
    if (document.activeElement === this.field) this.button.focus();
    this.bubble.hidden = true;
  }

  close() {
    clearTimeout(this.showing);
  }
}

export default (component) => instance(component, LinkButton);
