// The plan: several locations, each with its own speedup, and the gain of them all together.

const planKey = (finding) => `${finding.kind}:${finding.location}`;

/** Each item of the address reads PERCENT:KIND:LOCATION. */
function plannedPercents() {
  const items = (listOf("plan") ?? []).map((item) => item.match(/^(\d+):(.*)$/s)).filter((match) => match);
  return new Map(items.map(([, percent, key]) => [key, Math.min(100, Number(percent))]));
}

function planWith(key, percent) {
  const planned = plannedPercents();
  if (percent === null) planned.delete(key);
  else planned.set(key, percent);
  return { plan: planned.size > 0 ? [...planned].map(([each, value]) => `${value}:${each}`) : null };
}

function plannedChanges() {
  return [...plannedPercents()].map(([key, percent]) => {
    const [, kind, location] = key.match(/^([^:]*):?(.*)$/s);
    const finding = rowNamed(kind, location) ?? rowNamed("line", location);
    return { key, percent, location, finding: finding?.fit.gain.length > 0 ? finding : null };
  });
}

/** By the curves of the measured targets, as --what-if does. Time that two rows share is saved once. */
function derivedGain(changes) {
  const { targets, target, share_ppm: shares } = piece(`overlaps-${chosenMetric()}`);
  const left = new Map();
  for (const { finding, percent } of changes) {
    for (const part of finding.parts) left.set(part, (left.get(part) ?? 1) * (1 - percent / 100));
  }
  const doses = targets.map(() => 0);
  for (const [part, kept] of left) if (target[part] >= 0) doses[target[part]] += ((1 - kept) * shares[part]) / 1e4;
  // What all the rivals gain alike moves their knees along with it.
  const rivals = doses.filter((_, i) => targets[i].is_rival);
  const common = rivals.length > 1 ? Math.min(99, ...rivals) : 0;
  return doses.reduce((sum, dose, i) => {
    const at = (percent) => along(targets[i].gain, Math.min(100, percent));
    const shared = Math.min(dose, common);
    const rest = 1 - shared / 100;
    return sum + shared * at(1) + rest * at((dose - shared) / rest);
  }, 0);
}

/** The rows' own figures, and what they add to or take from each other. */
function jointGain(changes) {
  const sum = (part) => changes.reduce((total, change) => total + part(change), 0);
  const own = (name) => sum(({ finding, percent }) => fitAt(finding, percent)[name]);
  const together = derivedGain(changes) - sum((change) => derivedGain([change]));
  const most = Math.max(...changes.map(({ finding, percent }) => fitAt(finding, percent).gain_high));
  const [gain, low, high] = ["gain", "gain_low", "gain_high"].map((name) => Math.min(100, own(name) + together));
  // Gains that take each other's place must not add their doubts without end.
  const part = together < 0 ? Math.max(0, gain) / Math.max(own("gain"), gain, 1e-9) : 1;
  return { gain, gain_low: gain - part * (gain - low), gain_high: Math.min(100, Math.max(most, gain + part * (high - gain))) };
}

function showPlan() {
  const changes = plannedChanges();
  byId("plan").hidden = changes.length === 0;
  whenChanged("plan", [chosenMetric(), changes.map((change) => change.key)], () =>
    byId("plan-rows").replaceChildren(...changes.map(planRow)),
  );
  changes.forEach(({ percent, finding }, i) => {
    const item = byId("plan-rows").children[i];
    item.querySelector("input").value = percent;
    const alone = finding ? `alone ${gainText(fitAt(finding, percent).gain)}` : "no figure for this metric";
    item.querySelector("output").textContent = `${percent}\u00a0% faster: ${alone}`;
  });
  const known = changes.filter((change) => change.finding);
  byId("joint").replaceChildren(...(known.length > 0 ? jointText(known) : []));
}

function jointText(changes) {
  const estimate = jointGain(changes);
  const isBlind = changes.length > 1 && changes.some(({ finding }) => finding.parts.length === 0);
  const isThin = changes.some(({ finding }) => finding.shape === "not_enough_data");
  return [
    "Together: ",
    ...estimateText(estimate, chosenRanking(), estimate.gain_low > 0 ? "good" : "neutral"),
    isBlind ? " These gains are only added up, since the profile does not show how they bear on each other." : "",
    isThin ? " Some of them have not enough data." : "",
  ];
}

function planRow({ key, location, finding }) {
  const name = finding?.name ?? location;
  const slider = withAttributes(el("input"), { type: "range", min: 0, max: 100, "aria-label": `Speedup of ${name}` });
  slider.addEventListener("input", () => adjust(planWith(key, slider.valueAsNumber)));
  const remove = withAttributes(el("button", "×"), { "aria-label": `Take ${name} out of the plan` });
  remove.addEventListener("click", () => go(planWith(key, null)));
  return el("li", el("b.name", name), slider, el("output.faint"), remove);
}
