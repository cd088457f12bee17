// The tree view: a toolbar, and cards that light their path at once when clicked.
import { Camera } from "./camera.js";
import { CardMenu } from "./card_menu.js";
import { nodeParts } from "./cards.js";
import { LIGHT, cssLength, element, instance, parsed } from "./dom.js";
import { Glide } from "./glide.js";
import { patch } from "./patch.js";
import { watchTop } from "./top.js";

const ICONS = {
  out: "M3 8h10",
  in: "M3 8h10M8 3v10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  turn: "M2 8h4M6 3.5v9M6 3.5h8M6 12.5h8",
  rows: "M2.5 14V9M6 14V3M9.5 14V7M13 14v-3",
};
const ROOM_TOLERANCE = 12;

class TreeView {
  lines = element("svg", { class: "te-lines", "aria-hidden": true });
  cards = element("div", { role: "tree" });
  drawing = element("div", { class: "te-drawing" }, this.lines, this.cards);
  window = element("div", { class: "te-window" }, this.drawing);
  camera = new Camera(this.window, this.drawing);
  glide = new Glide();
  legend = element("div", { class: "te-key" });
  summary = element("span", { class: "te-summary" });
  menu = new CardMenu((action) => this.send("act", action));
  buttons = {
    unfold: this.button("Unfold all", () => this.unfoldAll(!this.data.unfolded)),
    rows: this.button("Show the rows at each split", () => this.look({ detailed: !this.data.detailed }), "rows"),
    turn: this.button("Grow left to right", () => this.look({ direction: this.scene.sideways ? "down" : "right" }), "turn"),
    out: this.button("Zoom out", () => this.camera.zoom(1 / 1.3), "out"),
    in: this.button("Zoom in", () => this.camera.zoom(1.3), "in"),
    fit: this.button("Fit the whole tree", () => this.fit(), "fit"),
  };
  tools = element("div", { class: "te-tools" }, this.summary, this.menu.root, ...Object.values(this.buttons));
  root = element("div", { class: "te-tree" }, element("div", { class: "te-top" }, this.legend, this.tools), this.window);
  /** By path: the scene's node, and its elements. */
  drawn = new Map();
  watcher = new ResizeObserver(() => this.resized());
  lightFromPlot = ({ detail }) => detail.tree === this.data.key && this.light(detail.path);

  constructor() {
    this.window.addEventListener("click", ({ target }) => {
      if (!this.camera.dragged) this.choose(target.closest(".te-node")?.dataset.path);
    });
    this.window.addEventListener("keydown", (event) => this.key(event));
    window.addEventListener(LIGHT, this.lightFromPlot);
    this.watcher.observe(this.window);
  }

  button(label, action, icon) {
    const face = icon ? element("svg", { viewBox: "0 0 16 16" }, element("path", { d: ICONS[icon] })) : label;
    const button = element("button", icon ? { title: label, "aria-label": label } : {}, face);
    button.addEventListener("click", action);
    return button;
  }

  update({ data, setTriggerValue }) {
    const before = this.data;
    this.data = data;
    this.send = setTriggerValue;
    this.window.style.height = cssLength(data.height);
    if (data.height !== before?.height) this.camera.measure();
    this.pageWatcher ??= watchTop(this.window);
    // A tree that is only folded for another room has not grown.
    const sameRoom = `${data.room}` === `${before?.room}`;
    if (data.scene !== before?.scene) this.draw(parsed(data.scene), sameRoom);
    for (const name of ["marked", "faded"]) {
      const paths = new Set(data[name]);
      for (const [path, { parts }] of this.drawn) {
        for (const part of parts) part.classList.toggle(`te-${name}`, paths.has(path));
      }
    }
    this.light(data.selected);
    if (data.selected && data.selected !== before?.selected) this.camera.reveal(this.nearest(data.selected).node);

    this.menu.update(data.menu);
    const { unfold, rows, turn } = this.buttons;
    unfold.hidden = !data.unfolded && !this.scene.folded;
    unfold.textContent = data.unfolded ? "Fold to fit" : "Unfold all";
    rows.hidden = data.detailed === null;
    rows.setAttribute("aria-pressed", Boolean(data.detailed));
    turn.hidden = Boolean(this.scene.turned) || data.turns === false;
    turn.setAttribute("aria-pressed", this.scene.sideways);
  }

  draw(scene, glides) {
    const places = this.glide.places(glides ? this.drawn : [], this.camera);
    const focused = this.drawing.contains(document.activeElement) ? document.activeElement.dataset.path : undefined;
    const anchor = this.scene && this.nearest(this.unfolding ?? this.selected).node;
    if (this.scene?.sideways !== scene.sideways || this.scene.legend !== scene.legend) this.camera.moved = false;
    if (this.scene?.legend !== scene.legend) {
      this.legend.innerHTML = scene.legend;
      // A long legend scrolls, which the keyboard must be able to do too.
      this.legend.tabIndex = this.legend.childElementCount > 8 ? 0 : -1;
    }
    this.scene = scene;
    const [width, height] = (this.camera.size = scene.size);
    for (const [name, length] of Object.entries({ width, height })) this.lines.setAttribute(name, length);
    this.cards.ariaLabel = `Decision tree: ${scene.summary}`;
    this.drawNodes(scene);
    this.drawing.classList.toggle("te-sideways", scene.sideways);
    this.summary.textContent = scene.summary;
    this.aim(anchor);
    this.glide.from(places, this.drawn, this.camera, scene.sideways);
    if (focused !== undefined) this.nearest(focused).card.focus({ preventScroll: true });
  }

  drawNodes({ nodes, sideways }) {
    const byPath = new Map(nodes.map((node) => [node.path, node]));
    const wanted = nodes.map((node) => nodeParts(node, node.path && byPath.get(node.path.slice(0, -1)), sideways));
    const cards = patch(this.cards, wanted.map(([card]) => card));
    const lines = patch(this.lines, wanted.slice(1).map(([, line]) => line));
    const partsAt = (at) => (at ? [cards[at], lines[at - 1]] : [cards[at]]);
    this.drawn = new Map(nodes.map((node, at) => [node.path, { node, parts: partsAt(at), card: cards[at] }]));
  }

  /** Keep the view that the visitor chose, with `anchor` where it was; or else frame the tree. */
  aim(anchor) {
    const { camera } = this;
    const now = anchor && this.drawn.get(anchor.path)?.node;
    if (camera.moved && now) {
      const across = anchor.x + anchor.width / 2 - now.x - now.width / 2;
      camera.pan(across * camera.scale, (anchor.y - now.y) * camera.scale);
    } else {
      camera.frame(...this.data.zoom, this.scene.sideways);
      camera.reveal(this.nearest("").node);
      camera.reveal(this.nearest(this.unfolding ?? this.data.selected).node);
    }
    if (this.unfolding !== undefined) {
      for (const { node } of this.drawn.values()) if (node.path.startsWith(this.unfolding)) camera.reveal(node);
    }
    this.unfolding = undefined;
  }

  /** The card with this path, or the last one on the way to it. */
  nearest(path) {
    while (!this.drawn.has(path)) path = path.slice(0, -1);
    return this.drawn.get(path);
  }

  light(path) {
    this.selected = path;
    const end = this.nearest(path).node.path;
    for (const [own, { parts, card }] of this.drawn) {
      for (const part of parts) part.classList.toggle("te-lit", path !== "" && end.startsWith(own));
      card.setAttribute("aria-selected", path !== "" && own === end);
      card.tabIndex = own === end ? 0 : -1;
    }
  }

  /** A click on a card, or with no path on the background. */
  choose(path = "", toggle = true) {
    const action = {};
    if (this.drawn.get(path).node.folded) action.unfold = this.unfolding = path;
    const wanted = toggle && path === this.selected && !action.unfold ? "" : path;
    if (this.data.selectable && wanted !== this.selected) action.select = wanted;
    if (this.data.selectable || !this.data.selected) this.light(wanted);
    if (Object.keys(action).length) this.send("act", action);
  }

  key(event) {
    const path = event.target.dataset.path;
    if (path === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    const level = [...this.drawn.keys()].filter((other) => other.length === path.length);
    const beside = (step) => () => this.focus(level[level.indexOf(path) + step]);
    const up = () => this.focus(path.slice(0, -1));
    const down = () => (this.drawn.get(path).node.folded ? this.choose(path, false) : this.focus(path + "L"));
    const [ArrowUp, ArrowDown, ArrowLeft, ArrowRight] = this.scene.sideways
      ? [beside(-1), beside(1), up, down]
      : [up, down, beside(-1), beside(1)];
    const action = {
      ...{ ArrowUp, ArrowDown, ArrowLeft, ArrowRight },
      Home: () => this.focus(""),
      Enter: () => this.choose(path),
      " ": () => this.choose(path),
      Escape: () => this.choose(),
      "+": () => this.camera.zoom(1.3),
      "-": () => this.camera.zoom(1 / 1.3),
      0: () => this.fit(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  focus(path) {
    const { card, node } = this.drawn.get(path) ?? {};
    if (!card) return;
    card.focus({ preventScroll: true });
    this.camera.reveal(node);
  }

  fit() {
    const [smallest, largest] = this.data.zoom;
    this.camera.frame(0, largest, this.scene.sideways);
    this.camera.moved = this.camera.scale < smallest * 0.98;
  }

  unfoldAll(all) {
    this.camera.moved = false;
    this.send("act", { all });
  }

  look(look) {
    this.send("act", { look });
  }

  /** The server folds the tree for a room, so tell it when that is not the one we have. */
  resized() {
    this.camera.measure();
    const { room } = this.camera;
    if (room[0] <= 0 || !this.scene) return;
    if (!this.camera.moved) this.aim();
    clearTimeout(this.settling);
    const refold = room.some((length, side) => Math.abs(length - this.data.room[side]) > ROOM_TOLERANCE);
    this.window.ariaBusy = refold;
    if (refold) {
      // In steps, so that visitors with much the same window share a layout.
      const stepped = room.map((length) => Math.floor(length / 10) * 10);
      const ask = () => {
        this.window.ariaBusy = false;
        this.send("resize", stepped);
      };
      this.settling = setTimeout(ask, this.settling ? 200 : 0);
    }
  }

  close() {
    clearTimeout(this.settling);
    this.menu.close();
    this.watcher.disconnect();
    this.pageWatcher.disconnect();
    window.removeEventListener(LIGHT, this.lightFromPlot);
  }
}

export default (component) => instance(component, TreeView);
