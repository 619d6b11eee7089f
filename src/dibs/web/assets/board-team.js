// The switch between every line of work and this worktree alone.
"use strict";

{
  const COOKIE = `dibs-alone-${location.port}`;
  const YEAR_SECONDS = 365 * 86400;
  const MINUTE_MS = 60000;
  const control = dibs.byId("scope");
  const [team, alone] = control.children;
  const isAlone = () => document.cookie.split("; ").includes(`${COOKIE}=1`);

  const draw = () => {
    const { lines } = board.data;
    control.hidden = !(lines || isAlone());
    team.setAttribute("aria-pressed", lines || !isAlone());
    alone.setAttribute("aria-pressed", !lines && isAlone());
  };

  const choose = async (wanted) => {
    // biome-ignore lint/suspicious/noDocumentCookie: `cookieStore` needs HTTPS on other machines
    document.cookie = `${COOKIE}=1; path=/; samesite=strict; max-age=${wanted ? YEAR_SECONDS : 0}`;
    await board.reload();
    draw();
  };

  team.addEventListener("click", () => choose(false));
  alone.addEventListener("click", () => choose(true));
  dibs.shortcut("All branches or this worktree", ["B"], { b: () => !control.hidden && choose(!isAlone()) });
  dibs.action("Show all branches", () => choose(false), isAlone);
  dibs.action("Show this worktree alone", () => choose(true), () => !control.hidden && !isAlone());
  board.afterDraw(draw);
  // Cards say how long they have been held. No request is needed for that.
  setInterval(() => board.element.querySelector(".work") && board.draw(), MINUTE_MS);
}
