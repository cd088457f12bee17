// A list of the page's figures, each of which downloads as it stands.
import { element, instance } from "./dom.js";
import { pngOf, svgOf } from "./snapshot.js";

const FIGURES = ".te-tree, .te-plot, .te-scroll:has(> table)";
const SETTLE_MS = 150;

const isPlane = (figure) => figure.matches(":has(> .te-plane)");

/** What a plot's axes show, or else the first words of a figure's label. */
function nameOf(figure) {
  if (figure.matches(".te-tree")) return "Tree";
  const [across, up] = [".xtitle", ".ytitle"].map((title) => figure.querySelector(title)?.textContent);
  if (across && up) return `${figure.querySelector(".te-area") ? "Regions: " : ""}${up} by ${across}`;
  const label = figure.ariaLabel ?? figure.querySelector("[aria-label]")?.ariaLabel ?? "Plot";
  return label.split(/[.:;](?: |$)/)[0];
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

class Downloads {
  list = element("ul");
  problem = element("p", { role: "status" });
  root = element("div", { class: "te-downloads" }, element("b", {}, "On this page, as it stands"), this.list, this.problem);
  figures = [];
  // Figures may still be arriving when the list opens.
  watcher = new MutationObserver(() => (this.waiting ??= setTimeout(() => this.refresh(), SETTLE_MS)));

  constructor() {
    this.watcher.observe(document.body, { subtree: true, childList: true });
  }

  update({ data }) {
    this.stem = data.stem;
    this.refresh();
  }

  refresh() {
    this.waiting = null;
    const figures = [...document.querySelectorAll(FIGURES)].filter((figure) => figure.checkVisibility());
    const names = `${figures.map(nameOf)}`;
    if (names === this.names && figures.every((figure, at) => figure === this.figures[at])) return;
    this.point(null);
    [this.figures, this.names] = [figures, names];
    this.list.replaceChildren(...figures.map((figure) => this.row(figure, nameOf(figure))));
  }

  row(figure, name) {
    const buttons = ["PNG", "SVG"].map((format) => {
      const button = element("button", { "aria-label": `${name} as ${format}` }, format);
      button.addEventListener("click", () => this.download(figure, name, format.toLowerCase()));
      return button;
    });
    const row = element("li", {}, element("span", { title: name }, name), ...buttons);
    for (const event of ["pointerenter", "focusin"]) row.addEventListener(event, () => this.point(figure));
    for (const event of ["pointerleave", "focusout"]) row.addEventListener(event, () => this.point(null));
    return row;
  }

  point(at) {
    for (const figure of this.figures) figure.classList.toggle("te-pointed", figure === at);
  }

  async download(figure, name, format) {
    this.problem.textContent = "";
    try {
      // On the page, regions share the tree's key to their colours.
      const key = isPlane(figure) && !figure.querySelector(".te-class, .te-ramp") && document.querySelector(".te-tree .te-key");
      // A table is taken whole, however far its box is scrolled.
      const svg = await svgOf(figure.querySelector(":scope > table") ?? figure, name, key);
      const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
      save(format === "png" ? await pngOf(svg) : svg, `${this.stem}${words.slice(0, 6).join("_")}.${format}`);
    } catch (error) {
      this.problem.textContent = `The figure could not be saved. ${error.message}`;
    }
  }

  close() {
    this.watcher.disconnect();
    clearTimeout(this.waiting);
    this.point(null);
  }
}

export default (component) => instance(component, Downloads);
