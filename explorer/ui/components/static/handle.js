// A handle on a gain curve. The two sides follow it at once; the server hears where it is let go.
import { element, instance } from "./dom.js";
import { Echo } from "./echo.js";
import plot from "./plot.js";

const KEY_REST_MS = 250;

class Side {
  rows = element("span");
  impurity = element("span");
  bar = element("span", { class: "te-bar" });
  mix = element("div", { class: "te-key" });

  constructor(name) {
    const head = element("div", {}, element("span", {}, element("b", {}, name), " ", this.rows), this.impurity);
    this.root = element("div", { class: "te-side" }, head, this.bar, this.mix);
  }

  show([rows, impurity, mix], { classes, measure }) {
    const fill = (share, colour) => element("i", { style: `width:${share * 100}%;background:${colour}` });
    this.rows.textContent = rows;
    this.impurity.textContent = `${measure} ${impurity}`;
    if (!Array.isArray(mix)) {
      this.bar.replaceChildren(fill(mix.share, mix.colour));
      this.mix.textContent = `mean ${mix.mean}`;
      return;
    }
    const total = mix.reduce((sum, amount) => sum + amount) || 1;
    this.bar.replaceChildren(...mix.map((amount, k) => fill(amount / total, classes[k][1])));
    // Class names come as HTML, already escaped.
    this.mix.innerHTML = mix
      .map((amount, k) => (amount > 0 ? `<span>${classes[k][0]}: <b>${amount.toLocaleString("en")}</b></span>` : ""))
      .join("");
  }
}

class Handle {
  plot = element("div");
  handle = element("div", { class: "te-handle" });
  label = element("div", { class: "te-asked" });
  track = element("div", { class: "te-track", role: "slider", tabindex: 0, "aria-label": "Threshold" }, this.handle, this.label);
  sides = [new Side("Yes side:"), new Side("No side:")];
  root = element(
    "div",
    { class: "te-handle-view" },
    this.plot,
    this.track,
    element("div", { class: "te-sides" }, ...this.sides.map((side) => side.root)),
  );
  echo = new Echo();
  watcher = new ResizeObserver(() => this.stop && this.show(this.stop));

  constructor() {
    const { track } = this;
    track.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      track.setPointerCapture(event.pointerId);
      this.point(event);
    });
    track.addEventListener("pointermove", (event) => track.hasPointerCapture(event.pointerId) && this.point(event));
    // The browser has taken a swipe for scrolling.
    track.addEventListener("pointercancel", () => this.rest());
    track.addEventListener("lostpointercapture", () => this.report());
    track.addEventListener("keydown", (event) => this.key(event));
    this.watcher.observe(track);
  }

  update(component) {
    const { data } = component;
    const caughtUp = this.echo.caughtUp(component);
    this.closePlot = plot({ parentElement: this.plot, key: "gains", data: data.plot });
    const [top, right, bottom, left] = data.margins;
    this.track.style.cssText = `left:${left}px;right:${right}px;height:${data.plot.height - bottom}px;--top:${top}px`;
    const line = this.data?.line;
    this.data = JSON.parse(data.handle);
    this.track.setAttribute("aria-valuemin", 0);
    this.track.setAttribute("aria-valuemax", Math.max(this.data.stops.length - 1, 0));
    // An answer to an earlier move must not pull the handle out of the visitor's hand.
    if ((this.moving || !caughtUp) && line === this.data.line) return this.near(this.stop.across);
    this.rest();
  }

  rest() {
    this.moving = false;
    this.index = this.data.index;
    this.show(this.data.chosen);
  }

  point({ clientX }) {
    const { left, width } = this.track.getBoundingClientRect();
    this.moving = true;
    this.near((clientX - left) / width);
  }

  near(across) {
    const distances = this.data.stops.map((stop) => Math.abs(stop.across - across));
    this.move(distances.indexOf(Math.min(...distances)));
  }

  key(event) {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -1e9, End: 1e9 };
    if (!(event.key in steps)) return;
    event.preventDefault();
    this.moving = true;
    this.move(this.index + steps[event.key]);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.report(), KEY_REST_MS);
  }

  move(index) {
    const { stops } = this.data;
    if (!stops.length) return;
    this.index = Math.min(Math.max(index, 0), stops.length - 1);
    this.show(stops[this.index]);
  }

  report() {
    if (this.moving && this.data.stops.length) this.echo.send({ line: this.data.line, candidate: this.stop.candidate });
    this.moving = false;
  }

  show(stop) {
    this.stop = stop;
    document.querySelector(".te-sums")?.classList.toggle("te-outdated", stop !== this.data.chosen);
    const gain = `gain ${stop.gain}${stop.verdict && `, ${stop.verdict}`}`;
    const { name } = this.data;
    this.label.replaceChildren(element("b", {}, name), " ", element("b", {}, stop.question), " ", element("span", {}, gain));
    const x = stop.across * this.track.clientWidth;
    const spare = this.track.clientWidth - this.label.offsetWidth;
    this.handle.style.left = `${x}px`;
    this.label.style.left = `${Math.min(Math.max(x - this.label.offsetWidth / 2, 0), spare)}px`;
    this.track.setAttribute("aria-valuenow", this.index);
    this.track.setAttribute("aria-valuetext", `${name} ${stop.question}: ${gain}`);
    this.sides.forEach((side, at) => side.show(stop.sides[at], this.data));
  }

  close() {
    clearTimeout(this.resting);
    this.echo.close();
    this.watcher.disconnect();
    this.closePlot?.();
  }
}

export default (component) => instance(component, Handle);
