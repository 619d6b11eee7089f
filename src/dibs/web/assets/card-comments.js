// Writing comments and replies.
"use strict";

if (dibs.byId("composer")) {
  const form = dibs.byId("composer");
  const { body } = form.elements;
  const badge = dibs.byId("replying");
  const draft = card.draft("comment");
  /** The whole comment, since after a checkout its number may be another's. */
  let answering = null;

  const keep = () => draft.keep(body.value.trim() && { body: body.value, answering });

  const showBadge = () => {
    badge.hidden = !answering;
    if (!answering) return;
    const alike = card.saved().comments.filter((comment) => ["from", "date", "body"].every((key) => comment[key] === answering[key]));
    const now = alike.find(({ n }) => n === answering.n) ?? alike[0];
    const text = `Replying to ${answering.from}, ${now ? `#${now.n}` : "whose comment has changed or gone"}`;
    badge.classList.toggle("alarm", !now);
    badge.replaceChildren(dibs.make("span", {}, text), dibs.icon("close"));
  };

  const replyTo = (comment) => {
    answering = comment;
    form.querySelector(".failure").hidden = true;
    showBadge();
    keep();
    body.focus();
  };

  dibs.onSubmit(form, async () => {
    const answer = await dibs.request("POST", card.ui("reply"), { body: body.value, answering });
    draft.keep(null);
    await dibs.refreshRegions();
    body.value = "";
    replyTo(null);
    dibs.undoable("Comment added", answer);
  });

  document.addEventListener("click", ({ target }) => {
    const number = Number(target.closest("[data-reply]")?.dataset.reply);
    if (number) replyTo(card.saved().comments.find(({ n }) => n === number));
  });
  document.addEventListener("refreshed", showBadge);
  badge.addEventListener("click", () => replyTo(null));
  body.addEventListener("input", keep);
  body.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && body.blur());
  dibs.shortcut("Comment", ["C"], { c: () => body.focus() });
  dibs.protect(() => card.isMissing() && body.value.trim());

  const kept = draft.read();
  body.value = kept?.body ?? "";
  answering = kept?.answering ?? null;
  showBadge();
}
