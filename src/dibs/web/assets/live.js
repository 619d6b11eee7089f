// Talking to the server, and hearing from it when files change.
"use strict";

{
  const UNREACHABLE = "The server can’t be reached. Start `dibs serve` again, then retry.";

  /** Joins the parts of a path, each percent-encoded once. */
  dibs.path = (...parts) => `/${parts.map(encodeURIComponent).join("/")}`;

  /** For the answer to a write, the name under which the server can undo it. */
  dibs.undoNames = new WeakMap();

  dibs.request = async (method, url, value) => {
    const options = { method, body: value, headers: method === "GET" ? {} : { "Dibs-Undo": "yes" } };
    if (value && !(value instanceof FormData)) {
      options.body = JSON.stringify(value);
      options.headers["Content-Type"] = "application/json";
    }
    const response = await fetch(url, options).catch(() => {
      throw Object.assign(new Error(UNREACHABLE), { isUnreachable: true });
    });
    const answer = await response.json().catch(() => ({}));
    if (response.headers.has("Dibs-Undo")) dibs.undoNames.set(answer, response.headers.get("Dibs-Undo"));
    if (response.ok) return answer;
    const detail = answer?.detail ?? `The server answered ${response.status}.`;
    const faults = Array.isArray(detail) && detail.map((fault) => `${fault.loc.at(-1)}: ${fault.msg}`);
    throw new Error(faults ? faults.join("\n") : detail);
  };

  /** Calls made while `work` is running become one further run. Each waits for a run after it. */
  dibs.coalesced = (work) => {
    let running = Promise.resolve();
    let waiting = null;
    return () => {
      waiting ??= running.then(() => {
        waiting = null;
        // A failed reading changes nothing on screen, and reconnecting starts another.
        running = work().catch(() => {});
        return running;
      });
      return waiting;
    };
  };

  /** Runs `save` when a form is sent. If that fails, the form says why and keeps its text. */
  dibs.onSubmit = (form, save) => {
    const failure = form.querySelector(".failure");
    const button = form.querySelector("button.primary");
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (button.disabled) return;
      // Anything typed during the save would be cleared with the rest.
      const fields = [...form.elements].filter((field) => field.readOnly === false);
      button.disabled = failure.hidden = true;
      for (const field of fields) field.readOnly = true;
      try {
        await save();
      } catch (error) {
        failure.textContent = error.message;
        failure.hidden = false;
        failure.scrollIntoView({ block: "center" });
      }
      for (const field of fields) field.readOnly = false;
      button.disabled = false;
    });
  };

  /** Asks before the page is left while `isUnsaved()`. */
  dibs.protect = (isUnsaved) =>
    addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

  const listeners = [];
  dibs.onChange = (listener) => listeners.push(listener);

  let events = null;
  const showConnection = (open) => {
    dibs.byId("connection").dataset.open = open;
    dibs.byId("connection").textContent = open ? "Live" : "Reconnecting…";
  };
  // A browser allows six connections to a host, so a hidden tab gives its own back.
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/api/events");
    events.addEventListener("error", () => showConnection(false));
    events.addEventListener("change", async () => {
      showConnection(true);
      // One at a time, so that the cards don't wait behind the sidebar and the banner.
      for (const listener of listeners) if (!dibs.isLeaving) await listener();
    });
  };
  document.addEventListener("visibilitychange", connect);
  addEventListener("pageshow", connect);
  addEventListener("pagehide", () => events?.close());
}
