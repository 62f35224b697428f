// Shapes as triangles and lines.

/** @import { Point, Shape } from "#run" */

/**
 * Flat lists of coordinates: triangles with a normal at each corner, and the ends of lines.
 * @typedef {{ position: number[], normal: number[], edges: number[] }} Mesh
 */

/**
 * A level circle, anticlockwise from above.
 * @param {Point} centre
 * @param {number} radius
 * @param {number} sides
 * @returns {Point[]}
 */
function ring([x, y, z], radius, sides) {
  const angles = Array.from({ length: sides }, (_, side) => (2 * Math.PI * side) / sides);
  return angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle), z]);
}

/**
 * The faces between two rings.
 * @param {Point[]} lower
 * @param {Point[]} upper
 * @returns {Point[][]}
 */
function band(lower, upper) {
  return lower.map((_, side) => {
    const next = (side + 1) % lower.length;
    return [lower[side], lower[next], upper[next], upper[side]];
  });
}

/**
 * @param {Shape} shape
 * @param {number} sides
 * @returns {{ faces: Point[][], outlines: Point[][] }}
 */
function facets(shape, sides) {
  if ("corners" in shape) {
    return { faces: [shape.corners], outlines: [shape.corners] };
  }
  const { centre: [x, y, z], radius, height } = shape;
  if (height !== undefined) {
    const [base, top] = [z, z + height].map((level) => ring([x, y, level], radius, sides));
    return { faces: [...band(base, top), top], outlines: [base, top] };
  }
  const rings = Array.from({ length: sides / 2 + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / sides;
    return ring([x, y, z - radius * Math.cos(angle)], radius * Math.sin(angle), sides);
  });
  return { faces: rings.slice(1).flatMap((upper, index) => band(rings[index], upper)), outlines: [rings[sides / 4]] };
}

/**
 * The unit normal of a polygon, by Newell's method.
 * @param {Point[]} corners
 * @returns {Point}
 */
export function normalOf(corners) {
  const sum = [0, 0, 0];
  corners.forEach((from, index) => {
    const to = corners[(index + 1) % corners.length];
    for (const [axis, one, other] of [[0, 1, 2], [1, 2, 0], [2, 0, 1]]) {
      sum[axis] += (from[one] - to[one]) * (from[other] + to[other]);
    }
  });
  const length = Math.hypot(...sum) || 1;
  return sum.map((along) => along / length);
}

/**
 * @param {Shape[]} shapes
 * @param {number} sides How many sides a round shape gets: a multiple of 4.
 * @returns {Mesh}
 */
export function meshOf(shapes, sides) {
  /** @type {Mesh} */
  const mesh = { position: [], normal: [], edges: [] };
  for (const { faces, outlines } of shapes.map((shape) => facets(shape, sides))) {
    for (const face of faces) {
      const normal = normalOf(face);
      for (let corner = 2; corner < face.length; corner++) {
        mesh.position.push(...face[0], ...face[corner - 1], ...face[corner]);
        mesh.normal.push(...normal, ...normal, ...normal);
      }
    }
    for (const outline of outlines) {
      outline.forEach((from, index) => mesh.edges.push(...from, ...outline[(index + 1) % outline.length]));
    }
  }
  return mesh;
}

/**
 * A square around `centre`, in the plane with this normal.
 * @param {Point} centre
 * @param {Point} normal
 * @param {number} side
 * @returns {Shape}
 */
export function square(centre, [x, y, z], side) {
  const level = Math.hypot(x, y);
  const [cosine, sine] = level < 1e-3 ? [1, 0] : [x / level, y / level];
  const [downhill, across] = [[z * cosine, z * sine, -level], [-sine, cosine, 0]];
  const corners = [[1, 1], [-1, 1], [-1, -1], [1, -1]].map(([down, along]) =>
    centre.map((middle, axis) => middle + (side / 2) * (down * downhill[axis] + along * across[axis])),
  );
  return { corners };
}

/**
 * The four upright sides of a box, of which only the edges are meant to be drawn.
 * @param {Point[]} bottom
 * @param {number} height
 * @returns {Shape[]}
 */
export function box(bottom, height) {
  return band(bottom, bottom.map(([x, y, z]) => [x, y, z + height])).map((corners) => ({ corners }));
}

/**
 * A level ribbon along a path, since WebGL draws no wide lines.
 * @param {Point[]} path
 * @param {number} width
 * @returns {Shape[]}
 */
export function ribbon(path, width) {
  return path.slice(1).map((to, index) => {
    const from = path[index];
    const heading = Math.atan2(to[0] - from[0], to[1] - from[1]);
    const right = [(Math.cos(heading) * width) / 2, (-Math.sin(heading) * width) / 2, 0];
    /** @type {(point: Point, side: number) => Point} */
    const beside = (point, side) => point.map((along, axis) => along + side * right[axis]);
    return { corners: [beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)] };
  });
}
