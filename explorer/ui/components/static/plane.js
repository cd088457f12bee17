// Rows and regions on two axes, as SVG: the part of Plotly's figure format that figures/regions uses.
// Plotly itself takes several frames to redraw, and is larger than a file to mail may be.
import { LIGHT, cssLength, element, instance, parsed } from "./dom.js";
import { marksOf, plain } from "./marks.js";
import { described, patch } from "./patch.js";
import { scale, ticksOf } from "./scale.js";
import { watchTop } from "./top.js";

const HOVER_REACH = 14;
const SMALLEST_BOX = 8;
const GAP = 5;
const ruler = document.createElement("canvas").getContext("2d");

class PlaneView {
  id = `te-plane-${Math.random().toString(36).slice(2)}`;
  stripe = element("path", { d: "M0,0V6", stroke: "currentColor", "stroke-opacity": 0.6, "stroke-width": 1.5 });
  hatch = element("pattern", { id: this.id, width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, this.stripe);
  /** An inner svg clips what it holds. */
  marks = element("svg");
  labels = element("g", { fill: "currentColor" });
  svg = element("svg", { role: "img" }, this.hatch, this.marks, this.labels);
  tip = element("div", { class: "te-tip", hidden: "" });
  box = element("div", { class: "te-zooming", hidden: "" });
  reset = element("button", { hidden: "" }, "Reset zoom");
  plot = element("div", { class: "te-plane" }, this.svg, this.box, this.tip, this.reset);
  key = element("div", { class: "te-key" });
  caption = element("p", { class: "te-note" });
  root = element("figure", { class: "te-plot" }, this.plot, this.key, this.caption);
  watcher = new ResizeObserver(() => this.measure() && this.draw());
  /** The ranges that the visitor chose, across and up. They last while `uirevision` does. */
  zoom = null;

  constructor() {
    const { svg } = this;
    svg.addEventListener("pointerdown", (event) => this.press(event));
    svg.addEventListener("pointermove", (event) => this.move(event));
    svg.addEventListener("pointerup", (event) => this.release(event));
    svg.addEventListener("pointercancel", () => this.release());
    svg.addEventListener("pointerleave", () => (this.tip.hidden = true));
    svg.addEventListener("dblclick", () => this.zoomTo(null));
    this.reset.addEventListener("click", () => this.zoomTo(null));
    this.watcher.observe(this.plot);
  }

  update({ data, setTriggerValue }) {
    const before = this.data;
    this.data = data;
    this.send = setTriggerValue;
    this.pageWatcher ??= watchTop(this.plot);
    if (data.height !== before?.height) {
      this.plot.style.height = cssLength(data.height);
      this.measure();
    } else if (data.figure === before.figure && data.textScale === before.textScale) return;
    const figure = parsed(data.figure);
    if (figure.layout.uirevision !== this.figure?.layout.uirevision) this.zoom = null;
    this.figure = figure;
    const { alt, key, caption } = figure.layout.meta;
    this.svg.ariaLabel = alt;
    if (key !== this.keyHtml) this.key.innerHTML = this.keyHtml = key;
    if (caption !== this.caption.textContent) this.caption.textContent = caption;
    this.draw();
  }

  /** Whether the size has changed. Asking makes the browser lay the page out, so a frame does not. */
  measure() {
    const before = `${this.size}`;
    this.size = [this.plot.clientWidth, this.plot.clientHeight];
    this.font = getComputedStyle(this.plot).fontFamily;
    return `${this.size}` !== before;
  }

  draw() {
    if (!this.size[0]) return;
    const { corners, ink, paper, textScale = 1 } = this.data;
    const { xaxis, yaxis, annotations } = this.figure.layout;
    const frame = JSON.stringify([xaxis, yaxis, annotations, this.zoom, this.size, textScale]);
    if (frame !== this.frame) this.drawAxes(13 * textScale);
    this.frame = frame;
    const colours = { [ink]: "currentColor", [paper]: "var(--st-background-color)" };
    const look = { x: this.x, y: this.y, corners, textScale, paint: (colour) => colours[colour] ?? colour, hatch: `url(#${this.id})` };
    patch(this.marks, this.figure.data.flatMap((trace) => marksOf(trace, look)));
    this.reset.hidden = !this.zoom;
    this.tip.hidden = true;
  }

  /** Draw the labels, and fit the scales inside them. */
  drawAxes(letter) {
    const { xaxis, yaxis, annotations = [] } = this.figure.layout;
    const [width, height] = this.size;
    this.ranges = this.zoom ?? [xaxis.range, yaxis.range];
    ruler.font = `${letter}px ${this.font}`;
    const [across, up] = [["x", xaxis, width / letter / 4.2], ["y", yaxis, height / letter / 2.6]].map(([side, axis, most], at) => {
      const [low, high] = this.ranges[at];
      const lanes = annotations.filter((note) => !note[`${side}ref`] && low < note[side] && note[side] < high);
      return [...lanes.map((note) => [note[side], note.text]), ...ticksOf(axis, [low, high], most)].map(([value, label]) => {
        const words = plain(label);
        return { value, words, length: ruler.measureText(words).width };
      });
    });
    const longest = (ticks) => Math.max(0, ...ticks.map(({ length }) => length));
    const left = Math.round(letter * 1.3 + Math.max(longest(up), letter * 1.6) + 2 * GAP);
    const right = width - 8;
    this.x = scale(this.ranges[0], left, right);
    const crowd = (a, b) => Math.abs(this.x(a.value) - this.x(b.value)) < (a.length + b.length) / 2 + GAP;
    // A number that is crowded out can be guessed from its neighbours, and a name cannot.
    const slanted = xaxis.ticktext && across.some((tick, at) => at && crowd(tick, across[at - 1]));
    const bottom = Math.round(height - letter * 2.6 - GAP - (slanted ? longest(across) * 0.64 : 0));
    this.y = scale(this.ranges[1], bottom, 8);

    const label = (words, anchor, x, y, turn = 0, more = {}) =>
      described("text", { "text-anchor": anchor, transform: `translate(${x},${y}) rotate(${turn})`, ...more }, words);
    const apart = (ticks, clash) => ticks.reduce((kept, tick) => (kept.length && clash(tick, kept.at(-1)) ? kept : [...kept, tick]), []);
    const near = (pixel, room) => (a, b) => Math.abs(pixel(a.value) - pixel(b.value)) < room;
    const below = bottom + GAP + letter / 2;
    patch(this.labels, [
      described("path", { d: `M${left},8V${bottom}H${right}`, fill: "none", stroke: xaxis.linecolor }),
      ...apart(across, slanted ? near(this.x, letter * 1.4) : crowd).map(({ value, words, length }) =>
        slanted ? label(words, "end", this.x(value), below, -40) : label(words, "middle", Math.min(this.x(value), width - length / 2), below),
      ),
      ...apart(up, near(this.y, letter)).map(({ value, words }) => label(words, "end", left - GAP, this.y(value))),
      label(plain(xaxis.title.text), "middle", (left + right) / 2, height - letter * 0.7, 0, { class: "xtitle" }),
      label(plain(yaxis.title.text), "middle", letter * 0.7, (8 + bottom) / 2, -90, { class: "ytitle" }),
    ]);
    const area = { x: left, y: 8, width: Math.max(right - left, 1), height: Math.max(bottom - 8, 1) };
    for (const [name, value] of Object.entries({ ...area, viewBox: Object.values(area).join(" ") })) this.marks.setAttribute(name, value);
    this.labels.setAttribute("class", "te-axes");
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.setAttribute("font-size", letter);
  }

  placeOf({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** The trace and index of the nearest point that has a tooltip, if one is in reach. */
  pointAt([across, down]) {
    let [nearest, least] = [null, HOVER_REACH];
    for (const trace of this.figure.data.filter(({ hovertemplate }) => hovertemplate)) {
      trace.x.forEach((x, index) => {
        const distance = x === null || trace.y[index] === null ? least : Math.hypot(this.x(x) - across, this.y(trace.y[index]) - down);
        if (distance < least) [nearest, least] = [{ trace, index }, distance];
      });
    }
    return nearest;
  }

  press(event) {
    if (event.button !== 0) return;
    this.svg.setPointerCapture(event.pointerId);
    this.pressed = { at: this.placeOf(event), x: this.x, y: this.y, ranges: this.ranges, pans: event.shiftKey };
  }

  /** A drag draws a box to zoom to or, with Shift, pans. On a touch screen it scrolls the page. */
  move(event) {
    const [across, down] = this.placeOf(event);
    if (!this.pressed) return this.hover([across, down]);
    const { at: [x0, y0], x, y, ranges, pans } = this.pressed;
    this.pressed.dragged ||= Math.hypot(across - x0, down - y0) > SMALLEST_BOX;
    if (!this.pressed.dragged || event.pointerType === "touch") return;
    const shifts = [x.invert(x0) - x.invert(across), y.invert(y0) - y.invert(down)];
    if (pans) return this.zoomTo(ranges.map((ends, side) => ends.map((end) => end + shifts[side])));
    this.tip.hidden = true;
    this.box.hidden = false;
    this.box.style.cssText = `left:${Math.min(x0, across)}px;top:${Math.min(y0, down)}px;width:${Math.abs(across - x0)}px;height:${Math.abs(down - y0)}px`;
  }

  release(event) {
    const [pressed, boxed] = [this.pressed, !this.box.hidden];
    this.pressed = null;
    this.box.hidden = true;
    if (!pressed || !event) return;
    const place = this.placeOf(event);
    if (!pressed.dragged) return this.clicked(this.hover(place));
    if (!boxed) return;
    this.zoomTo(
      [this.x, this.y].map(({ invert }, side) => {
        const [low, high] = [invert(pressed.at[side]), invert(place[side])].sort((a, b) => a - b);
        const thin = Math.abs(place[side] - pressed.at[side]) < SMALLEST_BOX || high - low <= Math.abs(high) * 1e-13;
        return thin ? this.ranges[side] : [low, high];
      }),
    );
  }

  zoomTo(ranges) {
    this.zoom = ranges;
    this.draw();
  }

  hover(place) {
    const point = this.pointAt(place);
    this.tip.hidden = !point;
    if (!point) return null;
    const { trace, index } = point;
    // The template and the facts come as HTML, already escaped.
    const template = trace.hovertemplate.replace("<extra></extra>", "");
    this.tip.innerHTML = template.replace(/%\{customdata\[(\d+)\]\}/g, (_, at) => trace.customdata[index][at]);
    const [x, y] = [this.x(trace.x[index]), this.y(trace.y[index])];
    const within = (start, length, room) => Math.max(Math.min(start, room - length), 0);
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    this.tip.style.left = `${within(x - width / 2, width, this.size[0])}px`;
    this.tip.style.top = `${within(y > height + 12 ? y - height - 12 : y + 12, height, this.size[1])}px`;
    return point;
  }

  clicked(point) {
    const customdata = point?.trace.customdata?.[point.index];
    if (!customdata || customdata[0] === null) return; // A cell of a grid is no row.
    const { lights, clickable } = this.data;
    if (lights) window.dispatchEvent(new CustomEvent(LIGHT, { detail: { tree: lights, path: customdata[1] } }));
    if (clickable) this.send("click", { customdata });
  }

  close() {
    this.watcher.disconnect();
    this.pageWatcher.disconnect();
  }
}

export default (component) => instance(component, PlaneView);
