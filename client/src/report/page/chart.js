// The height of the feet against time, around the current tick.

import { find, svg } from "#dom";
import { walks } from "#run";

/** @import { Run, Scene } from "#run" */

/** The most ticks that are shown at once. */
const SPAN = 300;
const [LEFT, TOP, WIDTH, HEIGHT] = [40, 6, 326, 124];

/**
 * Round numbers from `low` to `high`, about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {number[]}
 */
function graduations(low, high, count) {
  const least = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => Number(((first + index) * step).toFixed(3)));
}

/**
 * Gives the function that draws the chart. A click on it seeks.
 * @param {Run} run
 * @param {(tick: number) => void} seek
 * @returns {(scene: Scene) => void}
 */
export function createChart(run, seek) {
  const chart = find("chart", SVGSVGElement);
  const span = Math.min(Math.max(run.ticks, 1), SPAN);
  let first = 0;
  chart.addEventListener("click", (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM()?.inverse());
    seek(first + Math.round(((x - LEFT) / WIDTH) * span));
  });

  return ({ tick }) => {
    first = Math.max(Math.min(tick - Math.floor(span / 2), run.ticks - span), 0);
    const lines = run.players.flatMap((player) => walks(player, first, first + span).map((walk) => ({ player, walk })));
    const reported = run.players.flatMap((player) => player.reported.filter((report) => report.tick >= first && report.tick <= first + span));
    const heights = [...lines.flatMap(({ walk }) => walk), ...reported].map(({ feet }) => feet[2]);
    const [low, high] = heights.length === 0 ? [0, 1] : [Math.min(...heights) - 0.3, Math.max(...heights) + 0.3];
    const across = (/** @type {number} */ at) => LEFT + ((at - first) / span) * WIDTH;
    const down = (/** @type {number} */ z) => TOP + ((high - z) / (high - low)) * HEIGHT;
    /** @type {(at: number, kind: string) => SVGElement} */
    const upright = (at, kind) => svg("path", { class: kind, d: `M${across(at)},${TOP}v${HEIGHT}` });
    const moments = run.moments.filter((moment) => moment.tick >= first && moment.tick <= first + span);

    chart.replaceChildren(
      ...graduations(low, high, 5).flatMap((z) => [
        svg("path", { class: "grid", d: `M${LEFT},${down(z)}h${WIDTH}` }),
        svg("text", { x: LEFT - 5, y: down(z) + 4, "text-anchor": "end" }, String(z)),
      ]),
      ...graduations(first, first + span, Math.min(span, 6)).flatMap((at) => [
        upright(at, "grid"),
        svg("text", { x: across(at), y: TOP + HEIGHT + 14, "text-anchor": "middle" }, String(at)),
      ]),
      ...moments.map((moment) => upright(moment.tick, `moment ${moment.kind}`)),
      ...lines.map(({ player, walk }) => {
        const points = walk.map((pose) => `${across(pose.tick)},${down(pose.feet[2])}`);
        return svg("path", { class: "height", style: `--colour: ${player.colour}`, d: `M${points.join(" ")}h0` });
      }),
      ...reported.map(({ tick: at, feet, apart }) =>
        svg("path", { class: apart ? "reported apart" : "reported", d: `M${across(at)},${down(feet[2]) - 4}l4,4l-4,4l-4,-4z` })),
      upright(tick, "now"),
    );
  };
}
