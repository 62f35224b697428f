// The floor plan of the storey that the followed player is on, with the bodies drawn over it.

import { find, part, svg } from "#dom";
import { nearestPose, poseAt } from "#run";

/** @import { Plan, Point, Run, Scene, Surface } from "#run" */

/**
 * @param {Plan} plan
 * @param {number} order The player's place in the run's list.
 * @param {number} tick
 * @returns {boolean}
 */
function shows(plan, order, tick) {
  return plan.stays[order].some(([first, last]) => first <= tick && tick <= last);
}

/**
 * @param {Plan} plan
 * @param {Point} point
 * @returns {number[]}
 */
function pixel({ origin, scale }, [x, y]) {
  return [origin[0] + x * scale, origin[1] - y * scale];
}

/**
 * @param {Plan} plan
 * @param {Surface} surface
 * @param {string} kind
 * @returns {SVGElement}
 */
function outline(plan, { group, shape }, kind) {
  const place = (/** @type {Point} */ point) => pixel(plan, point.map((along, axis) => along + group.origin[axis]));
  if ("corners" in shape) {
    return svg("polygon", { class: kind, points: shape.corners.map(place).join(" ") });
  }
  const [cx, cy] = place(shape.centre);
  return svg("circle", { class: kind, cx, cy, r: shape.radius * plan.scale });
}

/**
 * Gives the function that draws the plan.
 * @param {Run} run
 * @returns {(scene: Scene) => void}
 */
export function createPlan(run) {
  const [picture, signs] = [find("plan-picture", HTMLImageElement), find("plan-signs", SVGSVGElement)];
  /** @type {Plan | undefined} */
  let shown;
  return ({ tick, player, lit }) => {
    const pose = nearestPose(player, tick);
    const plan = run.plans.find((candidate) => shows(candidate, run.players.indexOf(player), pose.tick));
    part("plan-heading").textContent = plan?.title ?? "This storey has no plan, since little happened on it";
    part("plan").style.visibility = plan ? "visible" : "hidden";
    if (!plan) {
      return;
    }
    if (plan !== shown) {
      picture.src = `data:image/svg+xml,${encodeURIComponent(plan.svg)}`;
      signs.setAttribute("viewBox", `0 0 ${plan.size.join(" ")}`);
      shown = plan;
    }
    const bodies = run.players.flatMap((other, order) => {
      const at = poseAt(other, tick);
      if (!at || !shows(plan, order, tick)) {
        return [];
      }
      const [[cx, cy], r] = [pixel(plan, at.feet), Math.max(other.spheres[0].radius * plan.scale, 5)];
      const look = { class: "body", style: `--colour: ${other.colour}` };
      const nose = `M${cx},${cy}l${1.5 * r * Math.sin(at.heading)},${-1.5 * r * Math.cos(at.heading)}`;
      return [svg("circle", { ...look, cx, cy, r }), svg("path", { ...look, d: nose })];
    });
    const hit = pose.hit < 0 ? [] : [outline(plan, run.surfaces[pose.hit], "hit")];
    signs.replaceChildren(...hit, ...lit.map((surface) => outline(plan, surface, "lit")), ...bodies);
  };
}
