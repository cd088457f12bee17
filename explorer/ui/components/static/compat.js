// Every use of Streamlit's or Plotly's internals in the browser's scripts.

/** Streamlit's element that holds the whole page's content. */
export const pageContent = (inside) => inside.closest(".stMainBlockContainer") ?? document.body;

/** How far the page is scrolled: Streamlit scrolls an element, not the window. */
export const pageScroll = (inside) => inside.closest(".stMain")?.scrollTop ?? 0;

/** Whether Streamlit has its connection. It drops what is sent while it has none. */
export const isConnected = () => !!document.querySelector("[data-test-connection-state=CONNECTED]");

/** Whether the server is still answering an earlier input. */
export const isRunning = () => !document.querySelector("[data-test-script-state=notRunning]");

/** Call back when the server begins or ends an answer. */
export function onRunChange(changed, signal) {
  const watcher = new MutationObserver(changed);
  watcher.observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-script-state"] });
  signal.addEventListener("abort", () => watcher.disconnect());
}

/** Whether an upload box holds a file that it has not refused. The server empties the box. */
export const isUploading = () => !!document.querySelector("[data-testid=stFileChip]:not(:has([data-testid=stFileChipIconError]))");

/** The element of the widget that has this key. */
export const controlOf = (key) => document.querySelector(`.st-key-${key.replace(/[^\w-]/g, "-")}`);

/** The label of the stop at which a slider or a segmented control stands, even in mid-drag. */
export function labelShown(key) {
  const chosen = controlOf(key)?.querySelector("[aria-valuetext], [aria-checked=true]");
  return chosen?.getAttribute("aria-valuetext") ?? chosen?.textContent.trim();
}

/** Call back when any `labelShown` may have changed, before the browser paints it. */
export function onControlsChange(changed, signal) {
  const watcher = new MutationObserver(changed);
  watcher.observe(document.body, { subtree: true, attributeFilter: ["aria-valuetext", "aria-checked"] });
  signal.addEventListener("abort", () => watcher.disconnect());
}

/**
 * Have a dragged slider move in the frame that brought the pointer's move. React would leave it for
 * the next: it renders at once only for events such as `input`, and asks `window.event` which it has.
 */
export function hurrySliders(signal) {
  const hurry = ({ buttons, pointerId, target }) => {
    const usual = Object.getOwnPropertyDescriptor(window, "event");
    const slider = document.activeElement?.closest(".stSlider");
    if (!buttons || !usual?.get || !slider) return;
    // Or the thumb, sliding under the pointer, would have React handle a leave and an entry too.
    if (slider.contains(target)) slider.setPointerCapture(pointerId);
    Object.defineProperty(window, "event", { value: new Event("input"), configurable: true });
    requestAnimationFrame(() => Object.defineProperty(window, "event", usual));
  };
  window.addEventListener("pointermove", hurry, { capture: true, signal });
}

/** The boxes of the page's figures and tables of rows. */
export const pageFigures = () =>
  document.querySelectorAll(".stMain :is([data-testid=stBidiComponentRegular], .stDataFrame):not(.st-key-tools *)");

/**
 * Make a change of page one step for Back. Streamlit pushes the new path and the new query apart, in
 * either order, and a query that came first would be left under the old page's path.
 * `st.switch_page` first clears the query: that step takes in all that follows, up to the new path.
 */
export function mergeHistorySteps() {
  const push = history.pushState.bind(history);
  let leaving = null;
  history.pushState = (state, title, url) => {
    const to = new URL(url, location.href);
    const stays = to.pathname === location.pathname;
    const merges = leaving === location.pathname || (stays && !location.search);
    if (stays && location.search && !to.search) leaving = to.pathname;
    else if (to.pathname !== leaving) leaving = null;
    if (merges) history.replaceState(state, title, url);
    else push(state, title, url);
  };
  window.addEventListener("click", ({ target, defaultPrevented: takenByStreamlit }) => {
    const link = target.closest?.("a[href]");
    const leaves = link?.origin === location.origin && link.pathname !== location.pathname;
    if (leaves && takenByStreamlit) push({}, "", link.pathname);
  });
}

/** Plotly's labels of horizontal ticks, and the notes that may stand among them. */
export const tickLabels = (plot) => plot.querySelectorAll(":is(.xtick, .x2tick) text");
export const noteLabels = (plot) => plot.querySelectorAll(".annotation-text");

/** Plotly's buttons and tooltips, which are no part of a saved figure. */
export const PLOT_TOOLS = ".modebar-container, .hoverlayer";
