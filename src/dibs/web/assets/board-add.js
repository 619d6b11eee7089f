// The form for a new card. Closing it keeps what was typed for next time.
"use strict";

{
  const dialog = dibs.byId("new-card");
  const form = dialog.querySelector("form");
  const { title, body, bucket, tags, more } = form.elements;

  const queue = () => board.data.columns.find((column) => column.is_queue)?.name;

  board.add = (column = board.focusedItem()?.parentElement.dataset.column ?? queue()) => {
    bucket.replaceChildren(...board.data.columns.map(({ name, title }) => new Option(title, name, false, name === column)));
    dialog.showModal();
    title.focus();
  };

  dibs.onSubmit(form, async () => {
    const card = await dibs.request("POST", dibs.path("api", "projects", board.data.project, "tasks"), {
      title: title.value,
      body: body.value,
      ...Object.fromEntries([...form.querySelectorAll("select")].map(({ name, value }) => [name, value || null])),
      tags: dibs.commaList(tags.value),
    });
    title.value = body.value = "";
    if (more.checked) {
      title.focus();
    } else {
      form.reset();
      dialog.close();
    }
    dibs.toast(`Added “${card.title}”`, { href: board.href(card) });
    board.reload().then(() => {
      const item = board.itemOf(card.path);
      item?.classList.add("arrived");
      if (!dialog.open) board.focus(item);
    });
  });

  form.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  dibs.byId("add").addEventListener("click", () => board.add());
  dibs.shortcut(`New ${board.data.noun}`, ["C"], { "c n": () => board.add() });
  dibs.protect(() => dialog.open && (title.value || body.value));
}
