// Starts the page: its title, its theme and the choice between its two views.

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
  redrawCharts();
}

function showPage() {
  const onRun = location.hash === "#run";
  byId("findings-page").hidden = onRun;
  byId("run-page").hidden = !onRun;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = (link.hash === "#run") === onRun ? "page" : null;
  }
  if (onRun && byId("run-page").childElementCount === 0) fillRunPage();
}

if (report.command) {
  document.title = `Causal profile of ${report.command}`;
  withAttributes(byId("command"), { title: report.command }).replaceChildren(el("code", report.command));
}
byId("extent").textContent = report.extent;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches ? "dark" : "light"));
byId("theme").addEventListener("click", () => {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
});
setTheme(prefersDark.matches && !report.light ? "dark" : "light");

addEventListener("hashchange", showPage);
startFindings();
showPage();
