// Undo. The server remembers what each write did to the files, and can put them back.
"use strict";

{
  const CARRIED = "dibsUndo";
  const done = [];

  const undo = async (change) => {
    if (!done.includes(change)) return;
    done.splice(done.indexOf(change), 1);
    change.dismiss();
    try {
      await dibs.request("DELETE", dibs.path("ui", "all", "writes", change.name));
      dibs.toast(`Undone: ${change.text}`);
      document.dispatchEvent(new Event("undone"));
    } catch (error) {
      if (error.isUnreachable) done.push(change);
      dibs.complain(error);
    }
  };

  const offer = (change) => {
    // Quick changes would otherwise pile up over the board. Ctrl+Z still reaches the earlier ones.
    done.at(-1)?.dismiss();
    done.push(change);
    change.dismiss = dibs.toast(change.text, { href: change.href, undo: () => undo(change) });
  };

  /** Says what was saved, and offers to undo it. `answer` is that of the write's `dibs.request`. */
  dibs.undoable = (text, answer, { href, onNextPage } = {}) => {
    const name = dibs.undoNames.get(answer);
    if (!name) return dibs.toast(text, { href });
    if (onNextPage) sessionStorage[CARRIED] = JSON.stringify({ text, name });
    else offer({ text, name, href });
  };

  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
    const typing = event.target.matches("input:not([type=checkbox]), textarea") && event.target.checkVisibility();
    if (typing || !done.length) return;
    event.preventDefault();
    undo(done.at(-1));
  });
  dibs.shortcut("Undo", ["Ctrl", "Z"], {});
  dibs.action("Undo the last change", () => undo(done.at(-1)), () => done.length);

  if (sessionStorage[CARRIED]) offer(JSON.parse(sessionStorage[CARRIED]));
  delete sessionStorage[CARRIED];
}
