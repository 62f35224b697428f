// Fills in the page, and ties its panels to the timeline.

import { createLinker, showAccount } from "#account";
import { createChart } from "#chart";
import { html, part } from "#dom";
import { createPlan } from "#plan";
import { load, nearestPose, unpack } from "#run";
import { Timeline } from "#timeline";
import { View } from "#view";

/** @import { Moment, Run, Surface } from "#run" */

/** @param {HTMLElement} button */
async function copy(button) {
  const source = part(button.dataset.copies ?? "");
  getSelection()?.selectAllChildren(source);
  const label = (button.dataset.label ??= button.textContent ?? "");
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

/** @param {string} name */
async function saveRecording(name) {
  const href = URL.createObjectURL(await unpack("recording-data"));
  html("a", { href, download: `${name.replace(/\.[^.]*$/, "")}.rec` }).click();
}

/** @param {Run["about"]} about */
function showAbout({ name, facts, script, issue }) {
  part("name").textContent = name;
  part("facts").append(...facts.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
  part("script").textContent = script;
  part("script-panel").hidden = script === null;
  part("issue").textContent = issue;
  part("save").hidden = part("recording-data").textContent === "";
  part("save").addEventListener("click", () => saveRecording(name));
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.copies) {
      button.addEventListener("click", () => copy(button));
    }
  }
}

/** @param {Run} run */
function start(run) {
  showAbout(run.about);
  part("report").hidden = false;
  if (run.players.length === 0) {
    throw new Error("no player of this run is ever in the world");
  }
  const problem = run.moments[run.problem];
  const first = run.players.find((player) => player.number === problem.player) ?? run.players[0];
  const view = View.create(run, nearestPose(first, problem.tick));
  part("view-panel").hidden = view === null;
  part("no-view").hidden = view !== null;

  const timeline = new Timeline(run, update);
  const drawPlan = createPlan(run);
  const drawChart = createChart(run, (tick) => timeline.seek(tick));
  const linked = createLinker(run, light);
  const entries = run.moments.map((moment) => {
    const entry = html("button", { class: moment.kind }, [moment.heading, moment.text].filter(Boolean).join(": "));
    entry.addEventListener("click", () => timeline.goTo(moment));
    return entry;
  });
  part("moments").append(...entries.map((entry) => html("li", {}, entry)));
  part("moments-panel").hidden = entries.length === 1;

  /** @param {Surface[]} lit */
  function light(lit) {
    const scene = { tick: timeline.tick, player: timeline.player, lit };
    view?.show(scene);
    drawPlan(scene);
  }

  /** @param {Moment} moment */
  function showMoment(moment) {
    part("heading").textContent = moment.heading;
    part("note").replaceChildren(...linked(moment.text));
    part("location").textContent = moment.location;
    part("location-row").hidden = moment.location === null;
    entries.forEach((entry, index) => entry.setAttribute("aria-current", String(run.moments[index] === moment)));
  }

  function update() {
    const scene = { tick: timeline.tick, player: timeline.player, lit: [] };
    showMoment(timeline.moment);
    showAccount(scene, linked);
    drawChart(scene);
    light([]);
  }

  timeline.open();
}

try {
  start(await load());
} catch (error) {
  part("failure").textContent = `This report cannot be shown in full: ${error}`;
  part("failure").hidden = false;
}
