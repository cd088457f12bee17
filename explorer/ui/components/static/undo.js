// The keys for Undo and Redo. A field that is being typed in keeps them for its own text.
const TYPED_IN = "textarea, [contenteditable=true], input:not([type=range], [type=checkbox], [type=radio], [readonly])";

export default ({ setTriggerValue }) => {
  const listen = (event) => {
    const key = event.key?.toLowerCase();
    const redoes = event.shiftKey ? key === "z" : key === "y" && event.ctrlKey;
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !(redoes || key === "z")) return;
    if (event.defaultPrevented || isTyping(event.target)) return;
    event.preventDefault();
    setTriggerValue("press", redoes ? "Redo" : "Undo");
  };
  window.undoKeys?.abort();
  const keys = (window.undoKeys = new AbortController());
  window.addEventListener("keydown", listen, { signal: keys.signal });
  return () => keys.abort();
};

/** A dropdown keeps the focus after a choice, but is typed in only while it is open. */
const isTyping = (target) => target.matches?.(TYPED_IN) && target.ariaExpanded !== "false";
