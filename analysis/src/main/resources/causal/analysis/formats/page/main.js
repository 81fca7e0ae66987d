// Starts the page, and draws it anew whenever its address changes.

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
  redrawCharts();
}

function show() {
  const onRun = stateOf("page") === "run";
  byId("findings-page").hidden = onRun;
  byId("run-page").hidden = !onRun;
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressWith({ page: link.dataset.page });
    link.ariaCurrent = (link.dataset.page === "run") === onRun ? "page" : null;
  }
  if (onRun) {
    whenChanged("run", stateOf("metric"), showRunPage);
  } else if (report.rankings.length > 0) {
    showAnswer();
    showFlame();
    showFindings();
    showPlan();
  }
}

if (report.command) {
  document.title = `Causal profile of ${report.command}`;
  withAttributes(byId("command"), { title: report.command }).replaceChildren(el("code", report.command));
}
byId("extent").textContent = report.extent;
for (const part of document.querySelectorAll(".scripted")) part.hidden = false;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches ? "dark" : "light"));
byId("theme").addEventListener("click", () => {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
});
setTheme(prefersDark.matches && !report.light ? "dark" : "light");

if (report.rankings.length === 0) showWhyEmpty();
startAnswer();
startFlame();
startFindings();
// A browser puts old values back into the controls when the reader returns, so the address has the last word.
for (const event of ["hashchange", "popstate", "pageshow"]) addEventListener(event, show);
show();
