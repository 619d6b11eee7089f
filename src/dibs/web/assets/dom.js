// Making elements, and telling the user things. Text only ever goes in as text.
"use strict";

dibs.isLive = "live" in document.documentElement.dataset;
dibs.byId = (id) => document.getElementById(id);

/** `make("a.chip", {href}, "text", child)`. Attributes and children that are empty are left out. */
dibs.make = (selector, attributes, ...children) => {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
};

dibs.icon = (name) => dibs.make(`i.icon.i-${name}`, { "aria-hidden": "true" });
dibs.tone = (text) => `tone-${[...text].reduce((sum, char) => sum + char.codePointAt(0), 0) % 8}`;
dibs.capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
dibs.counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
dibs.commaList = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);
/** Upper case first, so that ß matches ss, as it does in the server's texts. */
dibs.searchable = (text) => text.normalize("NFC").toUpperCase().toLowerCase().replaceAll("ς", "σ");

/** What a reader sees of `ask\_user`. In a code span, a backslash is itself. */
dibs.unescaped = (line) => line.replace(/\\([!-/:-@[-`{-~])|`[^`]+`/g, (all, escaped) => escaped ?? all);

/** A title's parts, with code in backticks as code. The backticks stay, unseen, for whoever copies it. */
dibs.withCode = (title) => {
  const tick = () => dibs.make("span.tick", {}, "`");
  return title.split(/`([^`]+)`/).map((part, n) => (n % 2 ? dibs.make("code", {}, tick(), part, tick()) : dibs.unescaped(part)));
};

/** Gives `parent` these children, and leaves alone those that are already in place. */
dibs.arrange = (parent, children) => {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
};

dibs.announce = (text) => {
  dibs.byId("announcer").textContent = text;
};

/** Whatever is outside a modal dialog is dimmed, and can't be pressed. */
dibs.raiseToasts = () => {
  const [toasts, host] = [dibs.byId("toasts"), document.querySelector("dialog[open]") ?? document.body];
  if (toasts.parentElement !== host) host.append(toasts);
};
document.addEventListener("close", dibs.raiseToasts, true);

dibs.toast = (text, { href, failed, undo } = {}) => {
  const { make, icon } = dibs;
  const dismiss = () => toast.remove();
  const toast = make(
    "div.toast",
    { role: failed && "alert" },
    failed && icon("warning"),
    make("span", {}, text),
    href && make("a", { href }, "Open"),
    undo && make("button", { click: undo, title: "Undo (Ctrl+Z)" }, "Undo"),
    make("button.quiet.square", { "aria-label": "Dismiss", click: dismiss }, icon("close")),
  );
  dibs.byId("toasts").append(toast);
  dibs.raiseToasts();
  setTimeout(dismiss, failed || undo ? 15000 : 5000);
  return dismiss;
};

dibs.complain = (error) => dibs.toast(error.message, { failed: true });
