// Tells CSS how far down the page a figure starts, so that a height can reach the window's foot.
import { pageContent, pageScroll } from "./compat.js";

/** Keep `--te-top` true on an element that is in the page. Returns the observer, to disconnect. */
export function watchTop(figure) {
  const note = () => {
    const top = figure.getBoundingClientRect().top + pageScroll(figure);
    if (top > 0 && top < innerHeight * 0.6) figure.style.setProperty("--te-top", `${Math.round(top)}px`);
  };
  const watcher = new ResizeObserver(() => requestAnimationFrame(note));
  watcher.observe(pageContent(figure));
  return watcher;
}
