// Cuts the world at a body's height: what it could stand on or run into, as seen from above.

import { normalOf } from "#meshes";

/** @import { Point, Surface } from "#run" */

/** The least z of a normal that the game lets a body walk on, and the least of one that is a slope and no wall. */
const [WALKABLE, SLOPE] = [0.664, 0.1];
/** Surfaces between these heights over the feet are in a body's way, in metres. */
const IN_THE_WAY = [0.1, 1.8];
/** Floors between these heights over the feet are shown, in metres. */
const FLOORS = [-6, 1.2];
/** The classes in the order in which they are painted. Those of one list are painted from the bottom up. */
const LAYERS = [["land"], ["floor", "ledge", "steep"], ["object"], ["low-wall"], ["wall"], ["entity"]];

/**
 * A surface in the world's coordinates, as a polygon.
 * @typedef {{ corners: Point[], low: Point, high: Point, rise: number }} Outline
 */
/**
 * A polygon of the plan, and its class.
 * @typedef {{ kind: string, corners: Point[], top: number }} Piece
 */

/** @type {WeakMap<Surface, Outline>} */
const outlines = new WeakMap();

/**
 * A cylinder or a sphere becomes a level ring, whose `rise` is not a number.
 * @param {Surface} surface
 * @returns {Outline}
 */
export function outlineOf(surface) {
  const known = outlines.get(surface);
  if (known) {
    return known;
  }
  const { group, shape } = surface;
  const place = (/** @type {Point} */ point) => point.map((along, axis) => along + group.origin[axis]);
  let corners, extremes;
  if ("corners" in shape) {
    corners = extremes = shape.corners.map(place);
  } else {
    const [[x, y, z], { radius, height }] = [place(shape.centre), shape];
    const angles = Array.from({ length: 20 }, (_, side) => (Math.PI * side) / 10);
    corners = angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle), z]);
    extremes = [[x - radius, y - radius, height === undefined ? z - radius : z], [x + radius, y + radius, z + (height ?? radius)]];
  }
  const [low, high] = [Math.min, Math.max].map((pick) => [0, 1, 2].map((axis) => pick(...extremes.map((at) => at[axis]))));
  const outline = { corners, low, high, rise: "corners" in shape ? normalOf(shape.corners)[2] : NaN };
  outlines.set(surface, outline);
  return outline;
}

/**
 * The part of a polygon between two heights.
 * @param {Point[]} corners
 * @param {number} low
 * @param {number} high
 * @returns {Point[]}
 */
function between(corners, low, high) {
  /** @type {(all: Point[], insideBy: (corner: Point) => number) => Point[]} */
  const keep = (all, insideBy) => all.flatMap((from, index) => {
    const to = all[(index + 1) % all.length];
    const [start, end] = [insideBy(from), insideBy(to)];
    const crossing = from.map((along, axis) => along + ((to[axis] - along) * start) / (start - end));
    return [...(start >= 0 ? [from] : []), ...(start * end < 0 ? [crossing] : [])];
  });
  return keep(keep(corners, (corner) => corner[2] - low), (corner) => high - corner[2]);
}

/**
 * What the plan shows of a surface, for feet at the height `z`.
 * @param {Surface} surface
 * @param {number} z
 * @returns {Piece}
 */
function pieceOf(surface, z) {
  const [{ corners, low, high, rise }, { kind }] = [outlineOf(surface), surface.group];
  const thing = kind === "object" || kind === "entity" ? kind : null;
  /** @type {(name: string, part: Point[]) => Piece} */
  const piece = (name, part) => ({ kind: name, corners: part, top: high[2] });
  if (Number.isNaN(rise)) {
    return piece(thing ?? "object", low[2] < z + IN_THE_WAY[1] && high[2] > z - 0.5 ? corners : []);
  }
  if (kind === "terrain") {
    return piece(rise >= WALKABLE ? "land" : "steep", corners);
  }
  if (rise >= WALKABLE) {
    const isAtFeet = low[2] < z + 0.15 && high[2] > z - 0.15;
    const name = thing && high[2] > z + IN_THE_WAY[0] ? thing : isAtFeet ? "floor" : "ledge";
    return piece(name, between(corners, z + FLOORS[0], z + FLOORS[1]));
  }
  if (rise > SLOPE) {
    return piece("steep", low[2] < z + IN_THE_WAY[1] && high[2] > z + FLOORS[0] ? corners : []);
  }
  const name = thing ?? (high[2] > z + 1 && low[2] < z + 1 ? "wall" : "low-wall");
  return piece(name, rise > -0.5 ? between(corners, z + IN_THE_WAY[0], z + IN_THE_WAY[1]) : []);
}

/**
 * The pieces of the plan within `reach` of `centre`, in the order in which to paint them.
 * @param {Surface[]} surfaces
 * @param {Point} centre A point at the height of the feet.
 * @param {number} reach
 * @returns {Piece[]}
 */
export function section(surfaces, centre, reach) {
  const near = surfaces.filter((surface) => {
    const { low, high } = outlineOf(surface);
    return [0, 1].every((axis) => low[axis] < centre[axis] + reach && high[axis] > centre[axis] - reach);
  });
  const layer = (/** @type {Piece} */ { kind }) => LAYERS.findIndex((kinds) => kinds.includes(kind));
  const pieces = near.map((surface) => pieceOf(surface, centre[2])).filter(({ corners }) => corners.length > 1);
  return pieces.sort((one, other) => layer(one) - layer(other) || one.top - other.top);
}
