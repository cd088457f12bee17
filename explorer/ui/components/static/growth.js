// Plays the frames of figures/splits/growth.py in a tree view and two plots, without the server.
// That hears only where the player comes to rest.
import { element, instance } from "./dom.js";
import { Echo } from "./echo.js";
import plane from "./plane.js";
import plot from "./plot.js";
import tree from "./tree.js";

const STEP_MS = 1300;
const LONGEST_FILM_MS = 24000;
const REST_MS = 250;

class Player {
  step = 0;
  echo = new Echo();
  back = this.button("Back", () => this.go(this.step - 1));
  toggle = this.button("Play", () => (this.timer ? this.pause() : this.play()));
  next = this.button("Next split", () => this.go(this.step + 1));
  slider = element("input", { type: "range", min: 0, value: 0, "aria-label": "Splits made" });
  scores = element("div", { class: "te-headline" });
  story = element("p", { class: "te-told", "aria-live": "polite" });
  panes = { tree: element("div"), regions: element("div"), chart: element("div") };
  root = element(
    "div",
    { class: "te-growth" },
    element("div", { class: "te-player" }, this.toggle, this.back, this.next, this.slider),
    this.scores,
    element("div", {}, this.story, this.panes.tree),
    element("div", {}, this.panes.regions, this.panes.chart),
  );

  constructor() {
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
  }

  button(label, action) {
    const button = element("button", {}, label);
    button.addEventListener("click", action);
    return button;
  }

  get last() {
    return this.film.frames.length - 1;
  }

  update(component) {
    const { data, setTriggerValue } = component;
    const ahead = !this.echo.caughtUp(component) || this.timer || this.resting;
    const [sameFilm, answers] = [data.film === this.data?.film, data.echo !== this.data?.echo];
    if (!sameFilm) this.film = JSON.parse(data.film);
    this.data = data;
    this.send = setTriggerValue;
    this.slider.max = this.last;
    const step = ahead ? this.step : (data.step ?? this.last);
    // Drawing the same frame again would cut its animation short.
    if (!(sameFilm && answers && step === this.step)) this.show(step);
  }

  play() {
    const wait = Math.min(STEP_MS, LONGEST_FILM_MS / this.last);
    const advance = () => {
      this.show(this.step + 1);
      if (this.step === this.last) this.pause();
    };
    this.timer = setInterval(advance, wait);
    if (this.step === this.last) this.show(0);
    else advance();
    this.label();
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.label();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.report(), REST_MS);
  }

  /** The last step goes as null, so that the player stays at the end of a film that grows. */
  report() {
    this.resting = null;
    this.echo.send({ step: this.step > 0 && this.step === this.last ? null : this.step });
  }

  go(step) {
    this.pause();
    this.show(step);
  }

  label() {
    this.toggle.textContent = this.timer ? "Pause" : this.step && this.step === this.last ? "Play again" : "Play";
    this.toggle.disabled = this.last === 0;
    this.back.setAttribute("aria-disabled", this.step === 0);
    this.next.setAttribute("aria-disabled", this.step === this.last);
  }

  show(step) {
    step = Math.min(Math.max(step, 0), this.last);
    const frame = this.film.frames[(this.slider.value = this.step = step)];
    this.label();
    // The story and the scores come as HTML, already escaped.
    this.story.innerHTML = frame.story;
    this.scores.innerHTML = frame.scores;
    this.closers = [this.drawTree(frame), this.drawRegions(frame), this.drawChart()];
  }

  drawTree({ scene, path }) {
    const pane = this.panes.tree;
    const nodes = scene.nodes.map(([card, x, y]) => ({ ...this.film.cards[card], x, y }));
    const close = tree({
      parentElement: pane,
      key: "tree",
      data: { ...this.data.tree, scene: { ...scene, nodes }, selected: path ?? "", marked: path === "" ? [""] : [] },
      setTriggerValue: this.send,
    });
    for (const node of nodes) if (node.path && node.path.slice(0, -1) === path) pane.view.camera.reveal(node);
    return close;
  }

  drawRegions({ regions, rows }) {
    const { data: [dots, rings], layout } = this.film.regions;
    const opacity = [...rows].map((look) => (look === this.film.looks.offSlice ? this.film.faint : 1));
    const wrong = (places) => places.filter((_, row) => rows[row] === this.film.looks.wrong);
    const data = [...regions, { ...dots, marker: { ...dots.marker, opacity } }, { ...rings, x: wrong(dots.x), y: wrong(dots.y) }];
    return plane({ parentElement: this.panes.regions, key: "regions", data: { ...this.data.regions, figure: { data, layout } } });
  }

  drawChart() {
    const { data, layout } = this.film.chart;
    const figure = JSON.stringify({ data: data.map((line) => ({ ...line, y: line.y.slice(0, this.step + 1) })), layout });
    return plot({ parentElement: this.panes.chart, key: "chart", data: { ...this.data.chart, figure } });
  }

  close() {
    clearInterval(this.timer);
    clearTimeout(this.resting);
    this.echo.close();
    for (const close of this.closers ?? []) close();
  }
}

export default (component) => instance(component, Player);
