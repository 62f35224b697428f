// The run, unpacked from the page. `data.rs` is the other side.

import { part } from "#dom";

export const TICKS_PER_SECOND = 30;
/** Another client's positions are shown this many ticks before and after their own. */
const REPORTED_TICKS = 240;
/** The colours that the plans give to the players, in order. */
const COLOURS = ["#1662c4", "#c2379b", "#0b8a6d", "#6a42c2", "#7a6a00", "#00849c", "#8c4a2f", "#555555"];

/**
 * Metres east, north and up.
 * @typedef {number[]} Point
 */
/**
 * @typedef {object} Moment
 * @property {"mark" | "finding" | "near-trap" | "divergence" | "expectation" | "end"} kind
 * @property {number} tick
 * @property {number} player
 * @property {string | null} object The id of the object concerned, unless that is a player.
 * @property {string} heading
 * @property {string} text
 * @property {string | null} verdict
 * @property {string | null} location
 * @property {{ script: string | null, command: string | null, outcome: string }} reproduction
 */
/**
 * A box around a room that was entered.
 * @typedef {object} Room
 * @property {string} name
 * @property {number} site
 * @property {Point[]} corners The corners of its bottom.
 * @property {number} height
 */
/**
 * Where another client said that a body was, and whether ours was far from there.
 * @typedef {{ tick: number, feet: Point, apart: boolean }} Reported
 */
/**
 * A polygon, a cylinder that stands on `centre`, or a sphere. It is measured from its group's origin.
 * @typedef {{ corners: Point[] } | { centre: Point, radius: number, height?: number }} Shape
 */
/**
 * Shapes that stand together.
 * @typedef {object} Group
 * @property {number} site The landblock of its dungeon, or -1.
 * @property {Point} origin
 * @property {"terrain" | "structure" | "entity" | "object"} kind
 * @property {Shape[]} shapes
 */
/** @typedef {{ group: Group, shape: Shape }} Surface */
/** @typedef {{ site: number, isSolid: boolean, origin: Point, scale: number, rotation: Point[] }} ObjectPose */
/**
 * An object that the run has changed. Its shapes are in its own space, and it has no pose while it is not in the world.
 * @typedef {{ name: string | null, shapes: Shape[], poses: { tick: number, pose: ObjectPose | null }[] }} LiveObject
 */
/**
 * A body after a tick.
 * @typedef {object} Pose
 * @property {number} tick
 * @property {Point} feet
 * @property {number} heading Radians clockwise from north.
 * @property {number} cell
 * @property {number} site
 * @property {boolean} endsWalk The next pose does not follow on from it.
 * @property {{ normal: Point, distance: number, walkable: boolean } | null} support
 * @property {number} hit The number of the surface that holds it back, or -1.
 */
/**
 * @typedef {object} Player
 * @property {number} number Objects that the page follows are numbered after the players.
 * @property {string | null} object The id of such an object.
 * @property {string} name
 * @property {string} colour
 * @property {{ centre: Point, radius: number }[]} spheres The foot first, facing north.
 * @property {Record<number, string | undefined>} accounts
 * @property {Pose[]} poses In order of tick. A long run lacks some between its moments.
 * @property {Reported[]} reported In order of tick.
 */
/**
 * @typedef {object} Run
 * @property {{ name: string, facts: string[][], needs: string | null, hasSurroundings: boolean, notice: string | null }} about
 * @property {number} ticks
 * @property {Moment[]} moments
 * @property {string[]} issues For each moment, the text for an issue.
 * @property {number} problem The index of the moment that the page opens on.
 * @property {Player[]} players
 * @property {Group[]} groups
 * @property {LiveObject[]} objects
 * @property {(Surface | { object: LiveObject, index: number })[]} surfaces By their numbers.
 * @property {Record<string, number[]>} names The surfaces that the texts name.
 * @property {Room[]} rooms
 */
/**
 * @typedef {Record<"tick" | "endsWalk" | "heading" | "cell" | "site" | "footing" | "distance" | "hit", number[]>
 *   & Record<"feet" | "normal" | "spheres", number[][]> & Pick<Player, "number" | "object" | "name" | "accounts">
 *   & { reported: { tick: number[], feet: number[][], apart: number[] } }} StoredPlayer
 * @typedef {{ shapes: number[][] } & (Omit<Group, "shapes"> | { name: string | null, poses: number[][] })} StoredGroup
 * @typedef {Omit<Run, "players" | "groups" | "objects" | "surfaces"> & { players: StoredPlayer[], groups: StoredGroup[] }} StoredRun
 */

/**
 * The bytes that the element with this id holds.
 * @param {string} id
 * @returns {Promise<Blob>}
 */
export function unpack(id) {
  const bytes = Uint8Array.from(atob(part(id).textContent ?? ""), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).blob();
}

/** @returns {Promise<Run>} */
export async function load() {
  /** @type {StoredRun} */
  const stored = JSON.parse(await (await unpack("run-data")).text());
  /** @type {Run} */
  const run = { ...stored, groups: [], objects: [], surfaces: [], players: stored.players.map(loadPlayer) };
  for (const moment of run.moments.filter(({ object }) => object !== null)) {
    moment.player = run.players.find(({ object }) => object === moment.object)?.number ?? moment.player;
  }
  for (const storedGroup of stored.groups) {
    const shapes = storedGroup.shapes.map(loadShape);
    if ("poses" in storedGroup) {
      const object = { name: storedGroup.name, shapes, poses: storedGroup.poses.map(loadObjectPose) };
      run.objects.push(object);
      shapes.forEach((_, index) => run.surfaces.push({ object, index }));
    } else {
      const group = { ...storedGroup, shapes };
      run.groups.push(group);
      shapes.forEach((shape) => run.surfaces.push({ group, shape }));
    }
  }
  return run;
}

/**
 * @param {number[]} numbers
 * @returns {{ tick: number, pose: ObjectPose | null }}
 */
function loadObjectPose([tick, site, solid, ...thousandths]) {
  const [x, y, z, scale, ...matrix] = thousandths.map((number) => number / 1000);
  const rotation = [0, 3, 6].map((at) => matrix.slice(at, at + 3));
  return { tick, pose: site === undefined ? null : { site, isSolid: solid === 1, origin: [x, y, z], scale, rotation } };
}

/**
 * @param {number[]} differences
 * @returns {number[]}
 */
function summed(differences) {
  let sum = 0;
  return differences.map((difference) => (sum += difference));
}

/**
 * @param {number[]} millimetres
 * @returns {{ centre: Point, radius: number, height?: number }}
 */
function loadRound(millimetres) {
  const [x, y, z, radius, height] = millimetres.map((length) => length / 1000);
  return { centre: [x, y, z], radius, height };
}

/**
 * @param {number[]} numbers
 * @returns {Shape}
 */
function loadShape(numbers) {
  if (numbers.length % 3 !== 0) {
    return loadRound(numbers);
  }
  const axes = [0, 1, 2].map((axis) => summed(numbers.filter((_, index) => index % 3 === axis)));
  return { corners: axes[0].map((_, corner) => axes.map((axis) => axis[corner] / 1000)) };
}

/**
 * @param {StoredPlayer} stored
 * @param {number} order
 * @returns {Player}
 */
function loadPlayer(stored, order) {
  const { tick, endsWalk, heading, cell, site, footing, distance, hit } = stored;
  const [ticks, ends, headings, cells, sites, footings, distances, hits] =
    [tick, endsWalk, heading, cell, site, footing, distance, hit].map(summed);
  const feet = stored.feet.map(summed).map(summed);
  const normals = stored.normal.map(summed);
  const poses = ticks.map((at, index) => ({
    tick: at,
    feet: feet.map((axis) => axis[index] / 1000),
    heading: (headings[index] * Math.PI) / 180,
    cell: cells[index],
    site: sites[index],
    endsWalk: ends[index] === 1,
    support: footings[index] === 0 ? null : {
      normal: normals.map((axis) => axis[index] / 1000),
      distance: distances[index] / 1000,
      walkable: footings[index] === 1,
    },
    hit: hits[index],
  }));
  const [places, aparts] = [stored.reported.feet.map(summed), summed(stored.reported.apart)];
  const reported = summed(stored.reported.tick).map((at, index) => ({
    tick: at,
    feet: places.map((axis) => axis[index] / 1000),
    apart: aparts[index] === 1,
  }));
  const { number, object, name, accounts } = stored;
  return { number, object, name, accounts, poses, reported, colour: COLOURS[order], spheres: stored.spheres.map(loadRound) };
}

/**
 * How many of a player's poses are of `tick` or earlier.
 * @param {Player} player
 * @param {number} tick
 * @returns {number}
 */
function posesUntil(player, tick) {
  let [low, high] = [0, player.poses.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (player.poses[middle].tick <= tick) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/**
 * Where a player is, unless it is not in the world then.
 * @param {Player} player
 * @param {number} tick
 * @returns {Pose | null}
 */
export function poseAt(player, tick) {
  const count = posesUntil(player, tick);
  const [last, next] = [player.poses[count - 1], player.poses[count]];
  if (count === 0 || (last.endsWalk && last.tick < tick)) {
    return null;
  }
  if (last.tick === tick) {
    return last;
  }
  const share = (tick - last.tick) / (next.tick - last.tick);
  return { ...last, tick, feet: last.feet.map((from, axis) => from + share * (next.feet[axis] - from)) };
}

/**
 * Where a player is, or else was last, or else will first be.
 * @param {Player} player
 * @param {number} tick
 * @returns {Pose}
 */
export function nearestPose(player, tick) {
  return poseAt(player, tick) ?? player.poses[Math.max(posesUntil(player, tick) - 1, 0)];
}

/**
 * A player's poses between two ticks, in unbroken walks, each at one site.
 * @param {Player} player
 * @param {number} first
 * @param {number} last
 * @returns {Pose[][]}
 */
export function walks(player, first, last) {
  // The ends may fall between two poses, as they do while a body stands still.
  const [start, end] = [first, last].map((tick) => poseAt(player, tick) ?? []);
  /** @type {Pose[][]} */
  const found = [[]];
  for (const pose of [start, player.poses.slice(posesUntil(player, first), posesUntil(player, last - 1)), end].flat()) {
    if (found[found.length - 1].at(-1)?.site !== pose.site) {
      found.push([]);
    }
    found[found.length - 1].push(pose);
    if (pose.endsWalk) {
      found.push([]);
    }
  }
  return found.filter((walk) => walk.length > 0);
}

/**
 * What another client reported of a player at `site` around `tick`, each with where our body was then.
 * @param {Player} player
 * @param {number} tick
 * @param {number} site
 * @returns {(Reported & { ours: Point })[]}
 */
export function reportsAround(player, tick, site) {
  return player.reported.filter((report) => Math.abs(report.tick - tick) <= REPORTED_TICKS).flatMap((report) => {
    const ours = nearestPose(player, report.tick);
    return ours.site === site ? [{ ...report, ours: ours.feet }] : [];
  });
}

/**
 * A player's spheres where they are in the world.
 * @param {Player} player
 * @param {Pose} pose
 * @returns {{ centre: Point, radius: number }[]}
 */
export function spheresAt(player, { feet, heading }) {
  const [sine, cosine] = [Math.sin(heading), Math.cos(heading)];
  return player.spheres.map(({ centre: [x, y, z], radius }) => ({
    centre: [feet[0] + x * cosine + y * sine, feet[1] - x * sine + y * cosine, feet[2] + z],
    radius,
  }));
}

/**
 * What the panels show.
 * @typedef {object} Scene
 * @property {number} tick
 * @property {Player} player The one who is followed.
 * @property {number[]} lit The numbers of the surfaces whose name is pointed at.
 */
