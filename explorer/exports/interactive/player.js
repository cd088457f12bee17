// Plays the frames of page.py with the app's own views. It only looks up what Python worked out.
import { element } from "../../ui/components/static/dom.js";
import { Film, show } from "../../ui/components/static/film.js";

const LAPTOP = 1366;
const TREE_BORDERS = 18;
const root = document.documentElement;
const form = document.querySelector("form");
/** The notebook's iframe, if that is where we are. */
const host = globalThis.frameElement;
const textScale = () => (host ? 1 : Math.min(Math.max(innerWidth / LAPTOP, 1), 2));

/** One tree with its regions, scores and selection. */
class Pane {
  title = element("h2");
  places = Object.fromEntries(
    ["headline", "tree", "panel", "rivals", "regions", "matrix"].map((name) => [name, element("div", { class: name })]),
  );
  root = element(
    "section",
    { class: "pane" },
    this.title,
    this.places.headline,
    element("div", { class: "main" }, this.places.tree, element("div", { class: "said" }, this.places.panel, this.places.rivals)),
    element("div", { class: "side" }, this.places.regions, this.places.matrix),
  );
  unfolded = false;

  /** Panes share their `selection`, so that one click shows the same place in both trees. */
  constructor(options, selection, select) {
    Object.assign(this, { options, selection, select });
    this.places.panel.ariaLive = "polite";
  }

  draw(frame, title) {
    this.frame = frame;
    this.title.textContent = title;
    this.root.classList.toggle("bare", !frame.regions);
    const cell = frame.cells?.[this.selection.cell];
    let { path } = this.selection;
    while (!(path in frame.nodes)) path = path.slice(0, -1);
    const node = frame.nodes[path];
    this.html("headline", frame.headline);
    this.html("panel", cell?.panel ?? node.panel, (picked) => this.select({ path: picked }, true));
    this.html("rivals", cell ? "" : (node.rivals ?? "") + (node.limit ?? ""));
    this.html("matrix", frame.matrix, (picked) => this.select({ cell: picked === this.selection.cell ? "" : picked }));
    for (const button of this.places.matrix.querySelectorAll("[data-pick]")) {
      button.ariaPressed = button.dataset.pick === this.selection.cell;
    }
    this.drawTree(path, cell);
    if (frame.regions) this.drawRegions(path, node, cell);
  }

  html(name, html = "", pick = undefined) {
    this.places[name].hidden = !html;
    show("html", this.places[name], { html }, (_, picked) => pick(picked));
  }

  drawTree(path, cell) {
    const { scenes, opened } = this.frame;
    const scale = textScale();
    this.room ??= [this.places.tree.clientWidth - TREE_BORDERS, 0];
    const folded = scenes[this.options.widths.findIndex((width) => width * scale <= this.room[0] + 6)] ?? scenes.at(-1);
    if (this.selection.reveals && !folded.nodes.some((card) => card.path === path)) this.unfolded = true;
    const scene = this.unfolded ? opened : folded;
    const holds = (card) => cell?.leaves.some((leaf) => leaf.startsWith(card.path));
    const data = {
      scene,
      room: this.room,
      zoom: [scale, 1.3 * scale],
      selected: path,
      selectable: true,
      marked: scene.nodes.filter((card) => (card.leaf || card.folded) && holds(card)).map((card) => card.path),
      faded: [],
      height: "var(--tree-height)",
      detailed: null,
      turns: false,
      unfolded: scene !== folded,
    };
    show("tree", this.places.tree, data, (name, value) => {
      if (name === "resize") this.room = value;
      else this.unfolded = value.all ?? (this.unfolded || "unfold" in value);
      this.select(value.select === undefined ? this.selection : { path: value.select });
    });
  }

  drawRegions(path, { outline, aside }, cell) {
    let figure = this.frame.regions;
    if (outline || cell) {
      const rows = new Set(cell?.rows);
      const picked = ([row, leaf]) => (cell ? rows.has(row) : leaf.startsWith(path));
      const data = figure.data.flatMap((trace) => {
        if (trace.name === "Mistake") return [];
        if (trace.name !== "Rows") return [trace];
        const opacity = trace.customdata.map((facts) => (picked(facts) ? 1 : this.options.unpicked));
        return [{ ...trace, marker: { ...trace.marker, opacity } }];
      });
      const { meta } = figure.layout;
      const caption = `${meta.caption} ${aside ?? ""}`;
      figure = { data: data.concat(outline ?? []), layout: { ...figure.layout, meta: { ...meta, caption } } };
    }
    const data = { ...this.options.plane, figure, height: "var(--plot-height)", textScale: textScale(), clickable: true };
    show("plane", this.places.regions, data, (_, { customdata }) => this.select({ path: customdata[1] }, true));
  }
}

function play({ options, film: packed }) {
  const film = new Film(packed);
  const stage = document.getElementById("panes");
  const selection = { path: "", cell: "" };
  let panes = [];

  function select({ path = "", cell = "" }, reveals = false) {
    Object.assign(selection, { path, cell, reveals });
    draw();
    selection.reveals = false;
  }

  function draw() {
    const { depth, choice } = form.elements;
    const [chosen, stop] = [choice?.value ?? options.start[0], depth?.value ?? options.start[1]];
    const shown = chosen === "all" ? [...options.choices.keys()] : [chosen];
    root.style.setProperty("--scale", textScale());
    if (depth) depth.ariaValueText = document.getElementById("stop").textContent = options.depths[stop];
    if (shown.length !== panes.length) {
      for (const { places } of panes) for (const place of Object.values(places)) place.view?.close?.();
      panes = shown.map(() => new Pane(options, selection, select));
      stage.className = shown.length > 1 ? "beside" : "alone";
      stage.replaceChildren(...panes.map((pane) => pane.root));
    }
    shown.forEach((at, place) => panes[place].draw(film.frame(`${at} ${stop}`), options.choices[at]));
  }

  form.addEventListener("input", draw);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("resize", draw);
  draw();
}

/** Take the height that the content needs, and the notebook's theme, which its text colour tells. */
function joinNotebook() {
  root.classList.add("inline");
  new ResizeObserver(() => (host.style.height = `${Math.ceil(root.getBoundingClientRect().height) + 1}px`)).observe(root);
  const followTheme = () => {
    const [red, green, blue] = parent.getComputedStyle(host).color.match(/[\d.]+/g)?.map(Number) ?? [];
    root.style.colorScheme = red + green + blue > 384 ? "dark" : "light";
  };
  followTheme();
  setInterval(followTheme, 1000);
}

if (host) joinNotebook();
const bytes = Uint8Array.from(atob(document.getElementById("film").textContent), (letter) => letter.charCodeAt(0));
new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json().then(play);
