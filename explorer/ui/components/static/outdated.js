// Dims the figures as soon as the visitor picks another table or target. Streamlit marks them as
// stale only once the server has begun its answer, and its mark then takes over.
import { isUploading, onRunChange } from "./compat.js";

const OUTDATED = "te-outdated";
const CHOICES = ".st-key-Settings-dataset, .st-key-Settings-target";
/** How long an input that asks nothing of the server, such as a refused file, leaves them dim. */
const PATIENCE_MS = 2000;
let waiting;

function replacesData({ type, target, key }) {
  if (!target.closest) return false;
  if (type === "keydown") return key === "Enter" && target.ariaExpanded === "true" && !!target.closest(CHOICES);
  if (type === "change" || type === "drop") return !!target.closest(".st-key-file");
  if (target.closest("[role=option]:not([aria-selected=true])")) return !!document.activeElement.closest(CHOICES);
  return type === "click" && !!target.closest("[class*=st-key-other_target_] button");
}

function dim() {
  document.documentElement.classList.add(OUTDATED);
  clearTimeout(waiting);
  waiting = setTimeout(() => (isUploading() ? dim() : undim()), PATIENCE_MS);
}

export function undim() {
  clearTimeout(waiting);
  document.documentElement.classList.remove(OUTDATED);
}

export function dimOnNewData(signal) {
  for (const input of ["pointerup", "click", "keydown", "change", "drop"]) {
    window.addEventListener(input, (event) => replacesData(event) && dim(), { capture: true, signal });
  }
  onRunChange(undim, signal);
  signal.addEventListener("abort", undim);
}
