// The banner of what `dibs check` finds.
"use strict";

{
  const { counted, icon, make } = dibs;
  const banner = dibs.byId("problems");
  const MOST = 100;
  // Checking reads every file, so it waits for a burst of changes to end.
  const DELAY_MS = 250;
  let shown = "[]";
  let timer;

  const place = ({ path, line }) => (line ? `${path}:${line}` : path);

  const draw = (problems) => {
    banner.hidden = !problems.length;
    if (banner.hidden) return;
    const errors = problems.filter((problem) => problem.severity === "error").length;
    const warnings = problems.length - errors;
    const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")];
    const items = problems.slice(0, MOST).map((problem) =>
      make("li", {}, make("code", {}, place(problem)), ` ${problem.message}`, make("small", {}, problem.hint)),
    );
    const rest = problems.length > MOST && `and ${problems.length - MOST} more: run dibs check`;
    const first = [place(problems[0]), problems[0].message].filter(Boolean).join(": ");
    const title = make("b", {}, counts.filter(Boolean).join(", "));
    banner.classList.toggle("errors", errors > 0);
    banner.replaceChildren(
      make("summary", {}, icon("warning"), title, make("span", {}, first), icon("right")),
      make("ul", {}, items, rest && make("li", {}, rest)),
    );
  };

  const refresh = dibs.coalesced(async () => {
    const problems = await dibs.request("GET", "/api/problems").catch((error) => {
      if (dibs.byId("connection").dataset.open !== "true") throw error;
      return [{ severity: "error", path: "", message: error.message, hint: "dibs check" }];
    });
    if (shown === JSON.stringify(problems)) return;
    shown = JSON.stringify(problems);
    draw(problems);
    sessionStorage.dibsProblems = shown;
  });

  // The last answer holds the banner's place, so that each new page doesn't jump when it comes.
  try {
    shown = sessionStorage.dibsProblems ?? shown;
    draw(JSON.parse(shown));
  } catch {
    // Without storage, it jumps.
  }

  dibs.onChange(() => {
    clearTimeout(timer);
    timer = setTimeout(refresh, DELAY_MS);
  });
}
