// Where the objects of a run are at a tick: whatever it adds, moves, opens or removes.

/** @import { Group, LiveObject, ObjectPose, Point, Run, Shape, Surface } from "#run" */

/**
 * An object as it stands at one time.
 * @typedef {{ name: string | null, isSolid: boolean, group: Group, surfaces: Surface[] }} PlacedObject
 */

/** Objects further than this from the followed body are not shown, in metres. */
const REACH = 80;

/** @type {WeakMap<LiveObject, { pose: ObjectPose, placed: PlacedObject }>} */
const latest = new WeakMap();

/**
 * @param {LiveObject} object
 * @param {number} tick
 * @returns {ObjectPose | null}
 */
function poseOf({ poses }, tick) {
  return poses.findLast((entry) => entry.tick <= tick)?.pose ?? null;
}

/**
 * @param {LiveObject} object
 * @param {ObjectPose} pose
 * @returns {PlacedObject}
 */
function place(object, pose) {
  const known = latest.get(object);
  if (known?.pose === pose) {
    return known.placed;
  }
  const { site, origin, rotation, scale, isSolid } = pose;
  const turn = (/** @type {Point} */ [x, y, z]) => rotation.map((row) => scale * (row[0] * x + row[1] * y + row[2] * z));
  /** @type {Shape[]} */
  const shapes = object.shapes.map((shape) => ("corners" in shape
    ? { corners: shape.corners.map(turn) }
    : { centre: turn(shape.centre), radius: shape.radius * scale, height: shape.height && shape.height * scale }));
  /** @type {Group} */
  const group = { site, origin, kind: "entity", shapes };
  const placed = { name: object.name, isSolid, group, surfaces: shapes.map((shape) => ({ group, shape })) };
  latest.set(object, { pose, placed });
  return placed;
}

/**
 * The objects that are near a place at `tick`.
 * @param {Run} run
 * @param {number} tick
 * @param {{ site: number, feet: Point }} near
 * @returns {PlacedObject[]}
 */
export function objectsAt(run, tick, { site, feet }) {
  return run.objects.flatMap((object) => {
    const pose = poseOf(object, tick);
    const isNear = pose?.site === site && Math.hypot(pose.origin[0] - feet[0], pose.origin[1] - feet[1]) < REACH;
    return isNear ? [place(object, pose)] : [];
  });
}

/**
 * The surfaces with these numbers as they stand at `tick`. Those of an object that is gone are left out.
 * @param {Run} run
 * @param {number[]} numbers
 * @param {number} tick
 * @returns {Surface[]}
 */
export function surfacesAt(run, numbers, tick) {
  return numbers.flatMap((number) => {
    const surface = run.surfaces[number] ?? [];
    if (!("object" in surface)) {
      return surface;
    }
    const pose = poseOf(surface.object, tick);
    return pose ? place(surface.object, pose).surfaces[surface.index] : [];
  });
}
