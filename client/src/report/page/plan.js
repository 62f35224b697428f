// The floor plan around the followed body, at its height, with the bodies and their trails drawn over it.

import { find, part, svg } from "#dom";
import { objectsAt, surfacesAt } from "#objects";
import { nearestPose, poseAt, reportsAround, walks } from "#run";
import { outlineOf, section } from "#section";

/** @import { Player, Point, Pose, Run, Scene } from "#run" */

/** The size of the plan, in the units of its SVG. */
const [WIDTH, HEIGHT] = [340, 300];
/** Units a metre: at first, at least, and at most. */
const [USUAL_SCALE, LEAST_SCALE, GREATEST_SCALE] = [24, 0.5, 160];
/** The trail covers this many ticks before the current one, and more faintly as many after it. */
const TRAIL_TICKS = 240;
/** Whatever is further above or below the followed feet is on another storey, in metres. */
const STOREY = 2.5;

/** @typedef {(point: Point) => number[]} Projection */

/**
 * @param {Point[]} points
 * @param {Projection} pixel
 * @returns {string}
 */
function line(points, pixel) {
  return `M${points.map((point) => pixel(point).map((along) => along.toFixed(1))).join(" ")}`;
}

/**
 * A bar of a round length.
 * @param {number} scale
 * @returns {SVGElement[]}
 */
function scaleBar(scale) {
  const power = 10 ** Math.floor(Math.log10(40 / scale));
  const metres = power * ([1, 2, 5].find((factor) => factor * power * scale >= 40) ?? 10);
  return [
    svg("path", { class: "scale", d: `M10,${HEIGHT - 14}v4h${metres * scale}v-4` }),
    svg("text", { x: 10 + (metres * scale) / 2, y: HEIGHT - 15 }, `${Number(metres.toFixed(2))} m`),
  ];
}

/**
 * A player's trail, its body, and where another client said that it was.
 * @param {Player} player
 * @param {Pose} followed
 * @param {{ tick: number, pixel: Projection, scale: number, isNamed: boolean }} view
 * @returns {SVGElement[]}
 */
function playerSigns(player, followed, { tick, pixel, scale, isNamed }) {
  const style = `--colour: ${player.colour}`;
  const isHere = (/** @type {Pose} */ { site, feet }) => site === followed.site && Math.abs(feet[2] - followed.feet[2]) < STOREY;
  /** @type {(kind: string, first: number, last: number) => SVGElement} */
  const trail = (kind, first, last) => {
    const near = walks(player, first, last).filter((walk) => walk[0].site === followed.site);
    return svg("path", { class: kind, style, d: near.map((walk) => line(walk.map((pose) => pose.feet), pixel)).join("") });
  };
  const signs = [trail("trail", tick - TRAIL_TICKS, tick), trail("trail ahead", tick, tick + TRAIL_TICKS)];
  for (const { feet, ours, apart } of reportsAround(player, tick, followed.site)) {
    signs.push(svg("path", { class: "tie", d: line([ours, feet], pixel) }));
    signs.push(svg("path", { class: apart ? "reported apart" : "reported", d: `${line([feet], pixel)}m0,-5l5,5l-5,5l-5,-5z` }));
  }
  const pose = poseAt(player, tick);
  if (pose && isHere(pose)) {
    const [[cx, cy], r] = [pixel(pose.feet), Math.max(player.spheres[0].radius * scale, 5)];
    const nose = `M${cx},${cy}l${1.5 * r * Math.sin(pose.heading)},${-1.5 * r * Math.cos(pose.heading)}`;
    signs.push(svg("circle", { class: "body", style, cx, cy, r }), svg("path", { class: "body", style, d: nose }));
    signs.push(...(isNamed ? [svg("text", { class: "name", style, x: cx, y: cy + r + 13 }, player.name)] : []));
  }
  return signs;
}

/**
 * The objects that the run has changed, where they are now, with their names.
 * @param {Run} run
 * @param {Pose} followed
 * @param {{ tick: number, pixel: Projection }} view
 * @returns {SVGElement[]}
 */
function objectSigns(run, followed, { tick, pixel }) {
  return objectsAt(run, tick, followed).flatMap(({ name, isSolid, group, surfaces }) => {
    const outlines = surfaces.map(outlineOf).filter(({ low, high }) => low[2] < followed.feet[2] + STOREY && high[2] > followed.feet[2] - STOREY);
    if (outlines.length === 0) {
      return [];
    }
    // Seen from above, the faces that look down would cancel those that look up.
    const d = outlines.filter(({ rise }) => !(rise < -0.01)).map(({ corners }) => `${line(corners, pixel)}z`).join("");
    const [x, y] = pixel(group.origin);
    return [svg("path", { class: isSolid ? "entity" : "passable", d }), svg("text", { class: "object-name", x, y: y - 8 }, name ?? "")];
  });
}

/**
 * The ground, the walls and the rooms around `centre`.
 * @param {Run} run
 * @param {Pose} pose
 * @param {{ centre: Point, pixel: Projection, scale: number }} view
 * @returns {SVGElement[]}
 */
function ground(run, pose, { centre, pixel, scale }) {
  const surfaces = run.surfaces.flatMap((surface) => ("group" in surface && surface.group.site === pose.site ? surface : []));
  /** @type {{ kind: string, d: string }[]} */
  const paths = [];
  for (const { kind, corners } of section(surfaces, centre, WIDTH / 2 / scale)) {
    if (paths.at(-1)?.kind !== kind) {
      paths.push({ kind, d: "" });
    }
    paths[paths.length - 1].d += `${line(corners, pixel)}z`;
  }
  const rooms = run.rooms.filter(({ site, corners, height }) =>
    site === pose.site && corners[0][2] < centre[2] + 1 && corners[0][2] + height > centre[2] - 0.5);
  const labels = rooms.flatMap(({ name, corners: [first, second, third] }) => {
    const [x, y] = pixel(first.map((along, axis) => (along + third[axis]) / 2));
    const sides = [first, third].map((corner) => Math.hypot(corner[0] - second[0], corner[1] - second[1]));
    return Math.min(...sides) * scale > 40 ? [svg("text", { class: "room-name", x, y }, name)] : [];
  });
  return [
    ...paths.map(({ kind, d }) => svg("path", { class: kind, d })),
    svg("path", { class: "room", d: rooms.map(({ corners }) => `${line(corners, pixel)}z`).join("") }),
    ...labels,
  ];
}

/**
 * Gives the function that draws the plan.
 * @param {Run} run
 * @returns {(scene: Scene) => void}
 */
export function createPlan(run) {
  const [groundLayer, signLayer] = [find("plan-ground", SVGGElement), find("plan-signs", SVGGElement)];
  let [scale, centre, drawnGround] = [USUAL_SCALE, [Infinity, Infinity, 0], ""];
  /** @type {Scene | undefined} */
  let shown;

  /** @param {Scene} scene */
  function draw(scene) {
    const { tick, player, lit } = (shown = scene);
    const pose = nearestPose(player, tick);
    // The plan stays put until the body nears its edge, which is easier to follow and spares cutting the world again.
    const staysPut = [0, 1].every((axis) => Math.abs(pose.feet[axis] - centre[axis]) * scale < HEIGHT / 4);
    centre = [...(staysPut ? centre : pose.feet).slice(0, 2), Math.round(pose.feet[2] * 10) / 10];
    /** @type {Projection} */
    const pixel = ([x, y]) => [WIDTH / 2 + (x - centre[0]) * scale, HEIGHT / 2 - (y - centre[1]) * scale];

    const wanted = [centre, scale, pose.site].join();
    if (wanted !== drawnGround) {
      groundLayer.replaceChildren(...ground(run, pose, { centre, pixel, scale }));
      drawnGround = wanted;
    }
    /** @type {(kind: string, numbers: number[]) => SVGElement[]} */
    const marked = (kind, numbers) =>
      surfacesAt(run, numbers, tick).map((surface) => svg("path", { class: kind, d: `${line(outlineOf(surface).corners, pixel)}z` }));
    const view = { tick, pixel, scale, isNamed: run.players.length > 1 };
    signLayer.replaceChildren(
      ...objectSigns(run, pose, view),
      ...marked("hit", [pose.hit]),
      ...marked("lit", lit),
      ...run.players.flatMap((other) => playerSigns(other, pose, view)),
      ...scaleBar(scale),
    );
    part("plan-heading").textContent = `Plan at z = ${(centre[2] + 0).toFixed(1)} m, north up`;
  }

  /** @param {number} factor */
  function zoom(factor) {
    scale = Math.min(Math.max(scale * factor, LEAST_SCALE), GREATEST_SCALE);
    centre = [Infinity, Infinity, 0];
    if (shown) {
      draw(shown);
    }
  }

  part("plan-closer").addEventListener("click", () => zoom(1.6));
  part("plan-further").addEventListener("click", () => zoom(1 / 1.6));
  part("reported-key").hidden = run.players.every((player) => player.reported.length === 0);
  return draw;
}
