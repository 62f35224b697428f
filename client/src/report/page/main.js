// Fills in the page, and ties its panels to the timeline.

import { createLinker, showAccount } from "#account";
import { createChart } from "#chart";
import { part } from "#dom";
import { createMoments, showAbout } from "#moment";
import { createPlan } from "#plan";
import { load, nearestPose } from "#run";
import { Timeline } from "#timeline";
import { View } from "#view";

/** @import { Run } from "#run" */

/** @param {Run} run */
function start(run) {
  showAbout(run.about);
  part("report").hidden = false;
  if (run.players.length === 0) {
    throw new Error("nothing ever moves in this run");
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
  const showMoment = createMoments(run, linked, (moment) => timeline.goTo(moment));

  /** @param {number[]} lit */
  function light(lit) {
    const scene = { tick: timeline.tick, player: timeline.player, lit };
    view?.show(scene);
    drawPlan(scene);
  }

  function update() {
    const { tick, player, moment } = timeline;
    const scene = { tick, player, lit: [] };
    showMoment(moment);
    showAccount(scene, moment.tick === tick && moment.player === player.number ? moment.verdict : null, linked);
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
