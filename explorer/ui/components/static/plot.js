// A Plotly figure that is updated in place, keeps its zoom and follows the page's theme.
import { cssLength, element, instance } from "./dom.js";
import { loadPlotly } from "./plotly.js";
import { thinTicks } from "./ticks.js";

const CONFIG = {
  displaylogo: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  doubleClick: "reset",
};

/** Swaps the colours and scales the fonts of a figure, or of the part of one called `name`, in place. */
function restyle(part, colours, textScale, name = "") {
  // An array of anything but objects is data, with nothing to style.
  if (Array.isArray(part) && part[0]?.constructor !== Object) return part;
  for (const [key, value] of Object.entries(part)) {
    if (value && typeof value === "object") restyle(value, colours, textScale, key);
    else if (key.endsWith("color")) part[key] = colours.get(value) ?? value;
    else if (key === "size" && name.endsWith("font")) part[key] = value * textScale;
  }
  return part;
}

class PlotView {
  plot = element("div", { role: "group", "aria-busy": true });
  key = element("div", { class: "te-key" });
  caption = element("p", { class: "te-note" });
  root = element("figure", { class: "te-plot" }, this.plot, this.key, this.caption);
  watcher = new ResizeObserver(() => this.resize());

  update({ data, setTriggerValue }) {
    this.data = data;
    this.send = setTriggerValue;
    this.plot.style.height = cssLength(data.height);
    if (this.Plotly) return this.draw();
    loadPlotly(data.plotly).then(
      (Plotly) => {
        this.Plotly = Plotly;
        if (this.root.isConnected) this.draw();
      },
      (error) => (this.caption.textContent = error.message),
    );
  }

  draw() {
    const theme = getComputedStyle(this.root);
    const themed = (name) => theme.getPropertyValue(`--st-${name}`).trim();
    const { figure, ink, paper, textScale = 1 } = this.data;
    const colours = new Map([[ink, themed("text-color")], [paper, themed("background-color")]]);
    const shown = [figure, textScale, ...colours.values()].join();
    if (shown === this.shown) return;
    const first = !this.shown;
    this.shown = shown;

    const { data, layout } = restyle(JSON.parse(figure), colours, textScale);
    // The margins that hold the axes' text grow with it.
    for (const side of "lb") layout.margin[side] *= textScale;
    const { alt = "", key = "", caption = "" } = layout.meta ?? {};
    this.plot.removeAttribute("aria-busy");
    this.plot.setAttribute("aria-label", alt);
    this.key.innerHTML = key;
    this.caption.textContent = caption;
    layout.font = { family: themed("font"), ...layout.font };
    layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: theme.getPropertyValue("--te-muted").trim(), activecolor: themed("text-color") };
    // On a touch screen a drag should scroll the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode ??= false;
    if (first || this.plot.style.height !== this.height) this.measure();
    this.drawn = this.Plotly.react(this.plot, data, { ...layout, ...this.size }, CONFIG);
    this.drawn.then(() => this.finish());
    if (first) {
      this.plot.on("plotly_relayout", () => this.finish());
      this.plot.on("plotly_click", ({ points }) => this.clicked(points[0]));
      this.watcher.observe(this.plot);
    }
  }

  finish() {
    if (!this.plot.layout) return;
    requestAnimationFrame(() => thinTicks(this.plot));
  }

  /** Asking for a size makes the browser lay the page out, so ask only when it may have changed. */
  measure() {
    this.height = this.plot.style.height;
    this.size = { width: this.plot.clientWidth || 300, height: this.plot.clientHeight || 300 };
  }

  resize() {
    this.measure();
    const { width, height } = this.size;
    const { layout } = this.plot;
    if (this.plot.clientWidth && (width !== layout.width || height !== layout.height)) {
      this.drawn = this.Plotly.relayout(this.plot, { width, height });
    }
  }

  clicked({ x, y, curveNumber, customdata = null }) {
    if (this.data.clickable) this.send("click", { x, y, trace: curveNumber, customdata });
  }

  close() {
    this.watcher.disconnect();
    // Plotly throws if it is purged in the middle of drawing.
    this.drawn?.finally(() => setTimeout(() => this.Plotly.purge(this.plot)));
  }
}

export default (component) => instance(component, PlotView);
