// A canvas on which points are drawn by pointer or keyboard, over the regions of their tree.
import { element, instance } from "./dom.js";
import { Echo } from "./echo.js";
import { paint, placeOf } from "./canvas_paint.js";

const TOOLS = { Spray: "s", Point: "p", Erase: "e" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = "Keys: arrows move (with Shift, finely), Space draws, 1 to 4 pick a class, S, P and E a tool, Z undoes.";
const FINGERS = "Tap to draw, or start a stroke sideways. A swipe up or down scrolls.";
const UNSENT = "Your last points have not reached the tree yet. They will once the connection is back, if this page stays open.";
const SIDEWAYS = 12; // Pixels after which a finger is drawing, since the page scrolls only up and down.
const REACH = 14; // Of the spray and the eraser, in steps of the grid.
const PUFF = 5;
const SPRAY_MS = 70;
// Each report also writes the address, and browsers limit how often that may change.
const REPORT_MS = 400;
const MOST_UNDOS = 100;

// These outlast a visit to another page.
const chosen = { brush: 0, tool: "Spray" };
const history = [];

class CanvasView {
  canvas = element("canvas", { tabindex: 0, role: "application", "aria-label": `Drawing canvas. ${KEYS}` });
  bar = element("div", { class: "te-brushes" });
  status = element("p", { class: "te-note", role: "status" });
  warning = element("p", { class: "te-unsent", role: "alert", hidden: "" }, UNSENT);
  hints = [element("p", { class: "te-note te-shortcuts" }, KEYS), element("p", { class: "te-note te-fingers" }, FINGERS)];
  root = element("div", { class: "te-canvas" }, this.bar, this.warning, this.canvas, this.status, ...this.hints);
  echo = new Echo(() => this.show());
  watcher = new ResizeObserver(() => this.paint());
  points = [];

  constructor() {
    const on = (name, handler) => this.canvas.addEventListener(name, handler);
    on("pointerdown", (event) => this.press(event));
    on("pointermove", (event) => this.move(event));
    on("pointerup", () => this.touch && this.begin(this.touch));
    on("pointercancel", () => (this.touch = null));
    on("lostpointercapture", () => this.release());
    on("pointerleave", () => this.aim(null));
    on("focus", () => this.canvas.matches(":focus-visible") && this.aim(this.cursor ?? this.middle()));
    on("blur", () => this.stroke || this.aim(null));
    this.root.addEventListener("keydown", (event) => this.key(event));
    this.watcher.observe(this.canvas);
  }

  update(component) {
    this.data = component.data;
    if (this.echo.caughtUp(component) && !this.stroke) this.points = this.data.points;
    if (!this.buttons) this.makeButtons();
    this.show();
  }

  makeButtons() {
    this.buttons = [];
    const button = (content, act, states) => {
      const made = element("button", { type: "button" }, ...content);
      made.onclick = () => (act(), this.show());
      this.buttons.push([made, states]);
      return made;
    };
    const group = (label, buttons) => element("div", { role: "group", "aria-label": label }, ...buttons);
    const brushes = this.data.brushes.map(({ name, colour, glyph }, code) => {
      const mark = element("i", { style: `color:${colour}`, "aria-hidden": true }, glyph);
      return button([mark, name], () => this.pick(code), () => ({ pressed: chosen.brush === code }));
    });
    const tools = Object.keys(TOOLS).map((tool) =>
      button([tool], () => (chosen.tool = tool), () => ({ pressed: chosen.tool === tool })),
    );
    const undo = button(["Undo"], () => this.undo(), () => ({ disabled: !history.length }));
    const clear = button(["Clear"], () => this.edit(() => (this.points = [])), () => ({ disabled: !this.points.length }));
    this.bar.append(group("Class", brushes), group("Tool", tools), group("History", [undo, clear]));
  }

  pick(code) {
    chosen.brush = code;
    if (chosen.tool === "Erase") chosen.tool = "Spray";
  }

  press(event) {
    if (event.button || this.stroke || this.touch) return;
    this.canvas.setPointerCapture(event.pointerId);
    // A finger or a pen may be about to scroll, so it draws only once it lifts or goes sideways.
    if (event.pointerType === "mouse") this.begin(event);
    else this.touch = event;
  }

  begin(event) {
    this.touch = null;
    this.cursor = placeOf(event, this.canvas, this.data.steps);
    const timer = setInterval(() => this.flow(), SPRAY_MS);
    this.stroke = { before: this.points, pointer: event.pointerId, reported: performance.now(), timer };
    this.apply(PUFF);
    this.paint();
  }

  move(event) {
    if (this.touch) {
      const [across, down] = ["clientX", "clientY"].map((axis) => Math.abs(event[axis] - this.touch[axis]));
      if (across < Math.max(SIDEWAYS, down)) return;
      this.begin(this.touch);
    }
    if (this.stroke && event.pointerId !== this.stroke.pointer) return;
    this.cursor = placeOf(event, this.canvas, this.data.steps);
    if (this.stroke) this.travel();
    this.paint();
  }

  /** Fill in the way from where the tool last acted, so that a quick stroke leaves no gap. */
  travel() {
    const spacing = chosen.tool === "Point" ? REACH / 2 : REACH / 4;
    const [from, to] = [this.acted, this.cursor];
    const distance = Math.hypot(to[0] - from[0], to[1] - from[1]);
    for (let gone = spacing; gone <= distance; gone += spacing) {
      this.apply(1, from.map((start, axis) => start + ((to[axis] - start) * gone) / distance));
    }
  }

  flow() {
    if (chosen.tool === "Spray") this.apply(1);
    if (this.echo.awaited === null && performance.now() - this.stroke.reported > REPORT_MS) {
      this.stroke.reported = performance.now();
      if (this.points !== this.sent && this.points !== this.stroke.before) this.report();
    }
    this.paint();
  }

  release() {
    if (!this.stroke) return;
    const { before, timer } = this.stroke;
    clearInterval(timer);
    this.stroke = null;
    this.finish(before);
  }

  /** Use the tool once. The list of points is replaced, never changed, so that undo can keep it. */
  apply(puff, [x, y] = this.cursor) {
    this.acted = [x, y];
    if (chosen.tool === "Erase") {
      const kept = this.points.filter((point) => Math.hypot(point[1] - x, point[2] - y) > REACH);
      if (kept.length < this.points.length) this.points = kept;
      return;
    }
    const scattered = () => {
      const [radius, angle] = [REACH * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    };
    const added = (chosen.tool === "Spray" ? Array.from({ length: puff }, scattered) : [[x, y]])
      .map((place) => place.map(Math.round))
      .filter((place) => place.every((step) => step >= 0 && step < this.data.steps))
      .slice(0, this.data.most - this.points.length);
    if (added.length) this.points = [...this.points, ...added.map((place) => [chosen.brush, ...place])];
  }

  edit(change) {
    const before = this.points;
    change();
    this.finish(before);
  }

  finish(before) {
    if (this.points !== before && (before.length || this.points.length)) {
      if (history.push(before) > MOST_UNDOS) history.shift();
      this.report();
    }
    this.show();
  }

  undo() {
    if (!history.length || this.stroke) return;
    this.points = history.pop();
    this.report();
  }

  report() {
    this.sent = this.points;
    this.echo.send({ points: this.points });
  }

  key(event) {
    const key = event.key.toLowerCase();
    if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
    const tool = Object.keys(TOOLS).find((name) => TOOLS[name] === key);
    const onCanvas = event.target === this.canvas;
    if (key === "z") this.undo();
    else if (tool) chosen.tool = tool;
    else if (this.data.brushes[key - 1]) this.pick(key - 1);
    else if (onCanvas && ARROWS[event.key]) {
      const stride = event.shiftKey ? 1 : 10;
      const moved = (this.cursor ?? this.middle()).map((at, axis) => Math.round(at) + stride * ARROWS[event.key][axis]);
      this.cursor = moved.map((at) => Math.min(Math.max(at, 0), this.data.steps - 1));
    } else if (onCanvas && (key === " " || key === "enter")) {
      this.cursor ??= this.middle();
      this.edit(() => this.apply(PUFF));
    } else return;
    event.preventDefault();
    event.stopPropagation();
    this.show(onCanvas);
  }

  middle() {
    return [(this.data.steps - 1) / 2, (this.data.steps - 1) / 2];
  }

  aim(cursor) {
    if (!this.stroke) this.cursor = cursor;
    this.paint();
  }

  show(withCursor = false) {
    for (const [button, states] of this.buttons) {
      for (const [name, value] of Object.entries(states())) button.setAttribute(`aria-${name}`, value);
    }
    this.warning.hidden = !this.echo.stuck;
    const { brushes, most, test } = this.data;
    const counts = brushes.map(({ name }, code) => [name, this.points.filter((point) => point[0] === code).length]);
    const said = [counts.filter(([, count]) => count).map(([name, count]) => `${count} of ${name}`).join(", ") || "No points yet"];
    if (this.points.length >= most) said.push(`That is the limit of ${most.toLocaleString("en")}: erase some to draw more`);
    else if (test?.length) said.push("Hollow points are test rows");
    if (withCursor && this.cursor) said.unshift(`At x ${Math.round(this.cursor[0]) / 2}, y ${Math.round(this.cursor[1]) / 2}`);
    const text = `${said.join(". ")}.`;
    if (this.status.textContent !== text) this.status.textContent = text;
    this.paint();
  }

  paint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const reach = chosen.tool === "Point" ? 3 : REACH;
      const colour = chosen.tool === "Erase" ? null : this.data.brushes[chosen.brush].colour;
      paint(this.canvas, this.data, this.points, this.cursor && { place: this.cursor, reach, colour });
    });
  }

  close() {
    clearInterval(this.stroke?.timer);
    this.echo.close();
    this.watcher.disconnect();
  }
}

export default (component) => instance(component, CanvasView);
