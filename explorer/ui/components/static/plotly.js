// Loading plotly.js, once.
import { element } from "./dom.js";

let loading;

/** Streamlit's own charts may set window.Plotly to another version, so keep hold of ours. */
export function loadPlotly(src) {
  loading ??= new Promise((resolve, reject) => {
    const script = element("script", { src });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      loading = null;
      reject(new Error("The plot could not be loaded. Reload the page to try again."));
    };
    document.head.append(script);
  });
  return loading;
}
