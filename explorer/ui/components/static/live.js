// Keeps views in step with the controls, from frames that the server works out ahead.
// What a control reads on screen is the truth: a view shows that stop, or else is dimmed.
import { controlOf, hurrySliders, isRunning, labelShown, onControlsChange, pageFigures } from "./compat.js";
import { element, instance } from "./dom.js";
import { Film, VIEWS } from "./film.js";
import { dimOnNewData, undim } from "./outdated.js";

const IDLE_MS = 400;
const BEHIND = "te-behind";
const FOLLOWED = "te-followed";
/** Until they are set, the axes and tree B's settings depend on the tree, so a frame may differ from them. */
const DEPENDENT_CONTROLS = ".st-key-ExploreView-x, .st-key-ExploreView-y, [class*=st-key-][class*=versus-]";

/**
 * By element: each view's component as the server last sent it, and what it now shows.
 * Not by name: a view that moves on the page is mounted twice, until the run ends.
 */
const views = new Map();
let player = null;
/** A view that is off the screen takes no frame until it is scrolled to. */
const onScreen = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    const view = views.get(target);
    if (!view) continue;
    view.unseen = !isIntersecting;
    refresh(view, player?.labels ?? {});
  }
});

/** The keys of the controls that have moved since the server drew for these labels. */
const movedFrom = (drawnFor, labels) => Object.keys(drawnFor).filter((key) => (labels[key] ?? drawnFor[key]) !== drawnFor[key]);

function refresh(view, labels) {
  const { component } = view;
  const moved = movedFrom(component.data.drawnFor, labels);
  const frame = view.unseen ? undefined : player?.frame(moved, labels);
  const data = moved.length ? frame?.[view.key] : component.data;
  component.parentElement.classList.toggle(BEHIND, !data);
  component.parentElement.ariaBusy = data ? null : true;
  const shown = data ?? view.shown ?? component.data;
  if (shown === view.shown) return;
  view.shown = shown;
  view.close = VIEWS[component.data.kind]({ ...component, data: shown });
}

class Player {
  root = element("div");
  /** By address: the frames that have come, by stop. */
  films = new Map();
  /** The moved controls for which the figures that have no frames were last dimmed. */
  dimmedFor = "";
  listening = new AbortController();

  constructor() {
    const { signal } = this.listening;
    hurrySliders(signal);
    dimOnNewData(signal);
    onControlsChange(() => this.refresh(), signal);
    for (const approach of ["pointerover", "focusin"]) {
      document.addEventListener(approach, ({ target }) => this.approached(target), { signal });
    }
    for (const input of ["pointerdown", "keydown", "change", "drop", "popstate"]) {
      window.addEventListener(input, (event) => this.touched(event), { capture: true, signal });
    }
  }

  update({ data }) {
    player = this;
    this.data = data;
    const offered = Object.values(data.controls).map(({ film }) => film);
    this.films = new Map(offered.filter(Boolean).map((film) => [film, this.films.get(film) ?? new Map()]));
    if (!this.films.has(this.loading?.film)) this.stop();
    this.asked = new Set();
    this.dimmedFor &&= null; // The run may have brought other figures.
    this.refresh();
    this.load(this.near);
    clearTimeout(this.idling);
    this.idle = false;
    this.idling = setTimeout(() => ((this.idle = true), this.loadLikely()), IDLE_MS);
  }

  get labels() {
    const shown = Object.entries(this.data.controls).map(([key, { stops }]) => [key, labelShown(key), stops]);
    return Object.fromEntries(shown.filter(([, label, stops]) => stops.includes(label)));
  }

  /** A film varies one control, with the others as they were when it was offered. */
  frame(moved, labels) {
    const [key, other] = new Set([...movedFrom(this.data.drawnFor, labels), ...moved]);
    return other ? undefined : this.films.get(this.data.controls[key]?.film)?.get(labels[key]);
  }

  refresh() {
    const { labels } = this;
    this.root.dataset.ready = this.ready().join(" ");
    for (const view of views.values()) refresh(view, labels);
    const moved = movedFrom(this.data.drawnFor, labels);
    const ahead = moved.length > 0;
    if (`${moved}` === this.dimmedFor) return;
    this.dimmedFor = `${moved}`;
    const live = [...views.values()].map(({ component }) => component.parentElement);
    for (const figure of pageFigures()) {
      if (!live.includes(figure)) figure.classList.toggle(BEHIND, ahead);
    }
    for (const control of document.querySelectorAll(DEPENDENT_CONTROLS)) {
      control.classList.toggle(BEHIND, ahead && !moved.map(controlOf).includes(control));
    }
  }

  controlAt(target) {
    return target instanceof Node && Object.keys(this.data.controls).find((name) => controlOf(name)?.contains(target));
  }

  approached(target) {
    const key = this.controlAt(target);
    if (key) this.load((this.near = key));
  }

  /** Mark the page while all that the server has yet to answer are moves that frames follow. */
  touched({ target, ctrlKey, metaKey }) {
    const { classList } = document.documentElement;
    const follows = !!this.controlAt(target) && !ctrlKey && !metaKey;
    classList.toggle(FOLLOWED, follows && (classList.contains(FOLLOWED) || !isRunning()));
  }

  /** With no hint from the hand: the first slider, and any switch, which gives no time to fetch. */
  loadLikely() {
    const likely = Object.entries(this.data.controls).filter(([, { stops }], at) => at === 0 || stops.length <= 2);
    for (const [key] of likely) if (this.idle && !this.loading) this.load(key);
  }

  /** Fetch the frames that a control lacks, nearest first, in the place of any other's. */
  load(key) {
    const { film, stops } = this.data.controls[key] ?? {};
    if (!film || film === this.loading?.film || this.asked.has(film)) return;
    const [frames, here] = [this.films.get(film), stops.indexOf(labelShown(key))];
    const distance = (stop) => Math.abs(stops.indexOf(stop) - here) || 1.5;
    const wanted = stops.filter((stop) => !frames.has(stop)).sort((a, b) => distance(a) - distance(b));
    if (!wanted.length) return;
    this.stop();
    const source = new EventSource(new URL(`${film}?${new URLSearchParams(wanted.map((stop) => ["stop", stop]))}`, document.baseURI));
    const packed = new Film();
    this.loading = { film, source };
    source.onmessage = ({ data }) => {
      const more = JSON.parse(data);
      packed.add(more);
      for (const stop of Object.keys(more.frames)) frames.set(stop, packed.frame(stop));
      this.refresh();
    };
    // This is also how a stream ends.
    source.onerror = () => {
      this.asked.add(film);
      this.stop();
      this.loadLikely();
    };
  }

  /** The keys of the controls that have all their frames. */
  ready() {
    const whole = ({ film, stops }) => stops.every((stop) => this.films.get(film)?.has(stop));
    return Object.keys(this.data.controls).filter((key) => whole(this.data.controls[key]));
  }

  stop() {
    this.loading?.source.close();
    this.loading = null;
  }

  close() {
    this.stop();
    this.listening.abort();
    clearTimeout(this.idling);
    if (player !== this) return;
    player = null;
    document.documentElement.classList.remove(FOLLOWED);
    for (const part of [...pageFigures(), ...document.querySelectorAll(DEPENDENT_CONTROLS)]) part.classList.remove(BEHIND);
  }
}

export default (component) => {
  const { data, parentElement } = component;
  undim();
  if (data.controls) return instance(component, Player);
  const known = views.get(parentElement);
  const view = known?.key === data.name ? known : { key: data.name };
  view.component = component;
  views.set(parentElement, view);
  onScreen.unobserve(parentElement); // So that a view new to this element is told too.
  onScreen.observe(parentElement);
  refresh(view, player?.labels ?? {});
  return () => {
    if (views.get(parentElement) === view) {
      views.delete(parentElement);
      onScreen.unobserve(parentElement);
    }
    view.close();
  };
};
