// Moves the keyboard's focus into something that the visitor has just opened.
import { element, instance } from "./dom.js";

class FocusTaker {
  root = element("div");

  update({ data }) {
    if (!this.data && navigator.userActivation?.hasBeenActive !== false) this.take(data);
    this.data = data;
  }

  take({ target, opener }) {
    const [found, holder] = [document.querySelector(target), document.activeElement];
    if (!found?.offsetParent || getComputedStyle(found).visibility === "hidden") {
      requestAnimationFrame(() => this.root.isConnected && this.take({ target, opener }));
    } else if (holder.contains(found) || holder.closest(opener)) {
      // Otherwise the visitor has moved on already.
      if (found.tabIndex < 0) found.tabIndex = -1;
      found.focus();
    }
  }
}

export default (component) => instance(component, FocusTaker);
