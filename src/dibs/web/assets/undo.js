// Undo. The server remembers what each write did to the files, and can put them back.
"use strict";

{
  const MOST_KEPT = 100;
  let dismissOffer = null;

  /** This tab's changes, oldest first. They outlast the page, so a reload doesn't make a deletion final. */
  const changes = () => JSON.parse(sessionStorage.dibsChanges ?? "[]");
  const keep = (kept) => sessionStorage.setItem("dibsChanges", JSON.stringify(kept.slice(-MOST_KEPT)));

  const undo = async (change) => {
    if (!changes().some(({ name }) => name === change.name)) return;
    keep(changes().filter(({ name }) => name !== change.name));
    dismissOffer?.();
    try {
      await dibs.request("DELETE", dibs.path("ui", "all", "writes", change.name));
      dibs.toast(`Undone: ${change.text.split("\n")[0]}`, { href: change.page === location.pathname ? null : change.page });
      document.dispatchEvent(new Event("undone"));
    } catch (error) {
      if (error.isUnreachable) keep([...changes(), change]);
      dibs.complain(error);
    }
  };

  const offer = (change, href) => {
    // Quick changes would otherwise pile up over the board. Ctrl+Z still reaches the earlier ones.
    dismissOffer?.();
    dismissOffer = dibs.toast(change.text, { href, undo: () => undo(change) });
  };

  /** Says what was saved, and offers to undo it. `answer` is that of the write's `dibs.request`. */
  dibs.undoable = (text, answer, { href, onNextPage } = {}) => {
    const change = { text, name: dibs.undoNames.get(answer), page: onNextPage ? null : location.pathname };
    if (!change.name) return dibs.toast(text, { href });
    keep([...changes(), change]);
    if (onNextPage) sessionStorage.dibsOffer = JSON.stringify(change);
    else offer(change, href);
  };

  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
    const typing = event.target.matches("input:not([type=checkbox]), textarea") && event.target.checkVisibility();
    if (typing || !changes().length) return;
    event.preventDefault();
    undo(changes().at(-1));
  });
  dibs.shortcut("Undo", ["Ctrl", "Z"], {});
  dibs.action("Undo the last change", () => undo(changes().at(-1)), () => changes().length);

  if (sessionStorage.dibsOffer) offer(JSON.parse(sessionStorage.dibsOffer));
  delete sessionStorage.dibsOffer;
}
