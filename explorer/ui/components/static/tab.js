// Keeps the tokens of this tab's latest sessions, and gives them to a new session that asks.
import { element } from "./dom.js";

const KEY = "tree-explorer-sessions";
// Back may return past a few other links that were opened in this tab.
const MOST = 8;

// After a reload or Back, and for any later session of this page, which follows a lost connection.
let returned = performance.getEntriesByType("navigation")[0]?.type !== "navigate";

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? [];
  } catch {
    return null; // The browser's settings forbid storage.
  }
}

export default ({ data: { token, asked, hint }, parentElement, setTriggerValue }) => {
  if (!parentElement.childElementCount) parentElement.append(element("span"));
  const tokens = stored();
  if (asked) {
    setTriggerValue("earlier", { tokens: tokens ?? [], returned });
  } else if (tokens) {
    returned = true;
    sessionStorage.setItem(KEY, JSON.stringify([...new Set([token, ...tokens])].slice(0, MOST)));
    document.cookie = `${hint}=1; path=/; SameSite=Lax`;
  }
};
