// Sends edits, and tells whether the server's data has caught up with the last of them.
// Showing an answer to an earlier edit would undo the later ones (see session/lag.py).
import { isConnected } from "./compat.js";

const CHECK_MS = 300;
const PATIENCE_MS = 8000;

export class Echo {
  awaited = null;
  /** Whether the last edit seems not to have reached the server. `onStuck` hears when it starts to. */
  stuck = false;

  constructor(onStuck) {
    this.onStuck = onStuck;
  }

  /** An edit is state, not a trigger, so that it goes again with the next message if this one is dropped. */
  send(edit) {
    this.awaited = `${Math.random()}`;
    this.setState("edit", { ...edit, stamp: this.awaited });
    const sent = performance.now();
    let cut = !isConnected();
    this.close();
    this.watching = setInterval(() => {
      if (cut && isConnected()) return this.send(edit);
      cut ||= !isConnected();
      if (this.stuck || !(cut || performance.now() - sent > PATIENCE_MS)) return;
      this.stuck = true;
      this.onStuck?.();
    }, CHECK_MS);
  }

  caughtUp({ data, setStateValue }) {
    this.setState = setStateValue;
    if (data.echo === this.awaited) {
      this.awaited = null;
      this.stuck = false;
      this.close();
    }
    return this.awaited === null;
  }

  close() {
    clearInterval(this.watching);
  }
}
