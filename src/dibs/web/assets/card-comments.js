// Writing comments and replies.
"use strict";

if (dibs.byId("composer")) {
  const form = dibs.byId("composer");
  const { body } = form.elements;
  const badge = dibs.byId("replying");
  let answering = null;

  const replyTo = (number, author) => {
    answering = number;
    badge.hidden = !number;
    badge.replaceChildren(dibs.make("span", {}, `Replying to ${author}, #${number}`), dibs.icon("close"));
    body.focus();
  };

  dibs.onSubmit(form, async () => {
    await dibs.request("POST", card.api("comments"), { body: body.value, re: answering });
    await dibs.refreshRegions();
    body.value = "";
    replyTo(null);
    dibs.announce("Comment added");
  });

  document.addEventListener("click", ({ target }) => {
    const { reply, author } = target.closest("[data-reply]")?.dataset ?? {};
    if (reply) replyTo(Number(reply), author);
  });
  badge.addEventListener("click", () => replyTo(null));
  body.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && body.blur());
  dibs.shortcut("Comment", ["C"], { c: () => body.focus() });
  dibs.protect(() => body.value.trim());
}
