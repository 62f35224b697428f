// The 3D view. All is drawn relative to the followed feet, since 32-bit floats cannot hold a world 49 km wide.

import * as twgl from "twgl.js";

import { find } from "#dom";
import { box, meshOf, ribbon, square } from "#meshes";
import { objectsAt, surfacesAt } from "#objects";
import { Orbit } from "#orbit";
import { nearestPose, poseAt, reportsAround, spheresAt, walks } from "#run";

/** @import { Group, Player, Point, Pose, Run, Scene, Shape, Surface } from "#run" */

/** The trail covers this many ticks before the current one, and more faintly as many after it. */
const TRAIL_TICKS = 240;
/** Shapes of landblocks whose corner is further than this are not drawn, in metres. */
const FAR = 600;
/** Rooms whose corner is further than this are not outlined, in metres. */
const ROOM_REACH = 30;
const SKY = [0.93, 0.94, 0.96];
const WALLS = { terrain: "#5f9c48", structure: "#c9ccd4", entity: "#e9c46a", object: "#bd9e75" };
const OBJECT = "#c9962a";
const [CONTACT, STEEP_CONTACT, HIT, LIT, INK, REPORTED] = ["#00b3a6", "#ee8a00", "#e62e26", "#ffd60a", "#2d3138", "#c2410c"];

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 camera;
uniform vec3 offset;
out vec3 place;
out vec3 facing;
void main() {
  place = position + offset;
  facing = normal;
  gl_Position = camera * vec4(place, 1.0);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 place;
in vec3 facing;
uniform vec4 colour;
uniform bool isWorld;
uniform float ceiling;
uniform vec3 eye;
uniform vec3 target;
out vec4 pixel;
void main() {
  vec3 paint = colour.rgb;
  if (isWorld) {
    // Cut away what is above the head and floors above the chest, and thin out what stands between the eye and the body.
    vec3 sight = normalize(eye - target);
    float along = dot(place - target, sight);
    float aside = length(place - target - along * sight);
    bool hides = along > 0.7 && place.z > 0.3 && aside < 1.5 * (1.0 - along / distance(eye, target));
    // 0.664 is the least rise of a normal that the game lets a body walk on.
    bool isFloor = facing.z >= 0.664;
    if (place.z > (isFloor ? 0.6 * ceiling : ceiling)) discard;
    if (hides && (int(gl_FragCoord.x) % 2 == 0 || int(gl_FragCoord.y) % 2 == 0)) discard;
    if (isFloor) paint = mix(paint, vec3(1.0, 0.96, 0.84), 0.75 * facing.z * facing.z * facing.z);
    else if (facing.z > 0.05) paint = mix(paint, vec3(0.8, 0.62, 0.42), 0.8);
  }
  float light = 0.8 + 0.22 * dot(facing, normalize(vec3(0.45, -0.65, 0.85)));
  pixel = vec4(paint * light, colour.a);
}`;

/** @typedef {{ faces: twgl.BufferInfo, edges: twgl.BufferInfo }} Buffers */

/**
 * @param {string} hex
 * @param {number} opacity
 * @returns {number[]}
 */
function rgba(hex, opacity) {
  return [...[1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255), opacity];
}

/**
 * @param {Point} point
 * @param {Point} origin
 * @returns {Point}
 */
function minus(point, origin) {
  return point.map((along, axis) => along - origin[axis]);
}

export class View {
  /** @type {Map<Group, Buffers>} */
  #groups = new Map();
  /** @type {Scene | undefined} */
  #scene;
  #frame = 0;
  #gl;
  #run;
  #program;
  #orbit;

  /**
   * The view, unless the browser has no WebGL 2.
   * @param {Run} run
   * @param {Pose} pose The pose that the view first looks at from behind.
   * @returns {View | null}
   */
  static create(run, pose) {
    const canvas = find("view", HTMLCanvasElement);
    const gl = canvas.getContext("webgl2", { alpha: false });
    return gl && new View(canvas, gl, run, pose);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   * @param {Run} run
   * @param {Pose} pose
   */
  constructor(canvas, gl, run, pose) {
    this.#gl = gl;
    this.#run = run;
    this.#program = twgl.createProgramInfo(gl, [VERTEX_SHADER, FRAGMENT_SHADER]);
    this.#orbit = new Orbit(canvas, pose.heading - 0.7, () => this.#redraw());
    new ResizeObserver(() => this.#redraw()).observe(canvas);
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#redraw();
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#scene && this.#draw(this.#scene));
  }

  /** @param {Scene} scene */
  #draw({ tick, player, lit }) {
    const [gl, pose] = [this.#gl, nearestPose(player, tick)];
    twgl.resizeCanvasToDisplaySize(/** @type {HTMLCanvasElement} */ (gl.canvas), Math.min(devicePixelRatio, 2));
    const { width, height } = gl.canvas;
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clearColor(SKY[0], SKY[1], SKY[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const feature of [gl.BLEND, gl.DEPTH_TEST, gl.CULL_FACE, gl.POLYGON_OFFSET_FILL]) {
      gl.enable(feature);
    }
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    gl.useProgram(this.#program.program);

    const top = Math.max(...player.spheres.map(({ centre, radius }) => centre[2] + radius));
    const target = [0, 0, top / 2];
    const eye = this.#orbit.eye().map((along, axis) => along + target[axis]);
    const lens = twgl.m4.perspective(0.75, width / height, 0.2, FAR);
    const camera = twgl.m4.multiply(lens, twgl.m4.inverse(twgl.m4.lookAt(eye, target, [0, 0, 1])));
    twgl.setUniforms(this.#program, { camera, eye, target });
    this.#drawWorld(pose, top + 0.35);

    // The rest is drawn over the world faintly, and again in full where nothing hides it.
    gl.depthMask(false);
    gl.polygonOffset(-1, -2);
    twgl.setUniforms(this.#program, { isWorld: false });
    if (!this.#run.about.hasSurroundings) {
      this.#drawRooms(pose);
    }
    for (const { group, isSolid } of objectsAt(this.#run, tick, pose)) {
      this.#overlay(group.shapes, minus(group.origin, pose.feet), OBJECT, isSolid ? 0.6 : 0.08, isSolid ? 1 : 0.5);
    }
    this.#drawSurfaces(surfacesAt(this.#run, [pose.hit], tick), pose, HIT);
    this.#drawSurfaces(surfacesAt(this.#run, lit, tick), pose, LIT);
    for (const other of this.#run.players) {
      this.#drawPlayer(other, tick, pose);
    }
  }

  /**
   * @param {Pose} pose
   * @param {number} headroom
   */
  #drawWorld(pose, headroom) {
    const gl = this.#gl;
    const isIndoors = (pose.cell & 0xffff) >= 0x100;
    const groups = this.#run.groups.filter(({ site, origin }) =>
      site === pose.site && Math.hypot(origin[0] - pose.feet[0], origin[1] - pose.feet[1]) < FAR);
    gl.polygonOffset(1, 1);
    for (const group of groups.sort((one, other) => Number(other.kind === "terrain") - Number(one.kind === "terrain"))) {
      const buffers = this.#groups.get(group) ?? this.#upload(group.shapes, 12);
      this.#groups.set(group, buffers);
      // Terrain runs through buildings and over cellars, so from indoors it is only a backdrop.
      const isTerrain = group.kind === "terrain";
      gl.depthMask(!(isTerrain && isIndoors));
      const ceiling = isTerrain && !isIndoors ? FAR : headroom;
      twgl.setUniforms(this.#program, { isWorld: true, ceiling, offset: minus(group.origin, pose.feet) });
      this.#paint(buffers, rgba(WALLS[group.kind], 1), rgba(INK, 0.4));
    }
  }

  /**
   * Outlines the rooms of the storey that `pose` is on.
   * @param {Pose} pose
   */
  #drawRooms({ site, feet }) {
    const rooms = this.#run.rooms.filter((room) => {
      const [x, y, z] = minus(room.corners[0], feet);
      return room.site === site && Math.hypot(x, y) < ROOM_REACH && z < 1 && z + room.height > 0;
    });
    const sides = rooms.flatMap(({ corners, height }) => box(corners.map((corner) => minus(corner, feet)), height));
    this.#overlay(sides, [0, 0, 0], INK, 0, 0.2);
  }

  /**
   * @param {Surface[]} surfaces
   * @param {Pose} pose
   * @param {string} colour
   */
  #drawSurfaces(surfaces, pose, colour) {
    for (const { group, shape } of surfaces) {
      this.#overlay([shape], minus(group.origin, pose.feet), colour, 0.55);
    }
  }

  /**
   * @param {Player} player
   * @param {number} tick
   * @param {Pose} followed
   */
  #drawPlayer(player, tick, followed) {
    const here = (/** @type {Point} */ point) => minus(point, followed.feet);
    for (const [first, last, opacity] of [[tick - TRAIL_TICKS, tick, 0.8], [tick, tick + TRAIL_TICKS, 0.2]]) {
      const near = walks(player, first, last).filter((walk) => walk[0].site === followed.site);
      const trail = near.flatMap((walk) => ribbon(walk.map((pose) => here(pose.feet)), 0.06));
      this.#overlay(trail, [0, 0, 0.02], player.colour, opacity, 0);
    }
    const posts = reportsAround(player, tick, followed.site).map(({ feet, apart }) => ({ centre: here(feet), radius: apart ? 0.08 : 0.03, height: 1 }));
    this.#overlay(posts, [0, 0, 0], REPORTED, 0.7, 0);
    const pose = poseAt(player, tick);
    if (!pose || pose.site !== followed.site) {
      return;
    }
    const spheres = spheresAt(player, pose).map(({ centre, radius }) => ({ centre: here(centre), radius }));
    const [foot] = spheres;
    if (pose.support) {
      const { normal, distance, walkable } = pose.support;
      const centre = foot.centre.map((along, axis) => along - normal[axis] * distance);
      this.#overlay([square(centre, normal, 3 * foot.radius)], [0, 0, 0], walkable ? CONTACT : STEEP_CONTACT, 0.45);
    }
    const ahead = [Math.sin(pose.heading), Math.cos(pose.heading), 0];
    const nose = foot.centre.map((along, axis) => along + 1.7 * foot.radius * ahead[axis]);
    this.#overlay(ribbon([foot.centre, nose], 0.05), [0, 0, 0], INK, 0.8, 0);
    this.#overlay(spheres, [0, 0, 0], player.colour, 0.55);
  }

  /**
   * Draws shapes that change from frame to frame, so that they show through whatever is in front of them.
   * @param {Shape[]} shapes
   * @param {Point} offset
   * @param {string} colour
   * @param {number} opacity
   * @param {number} edgeOpacity
   */
  #overlay(shapes, offset, colour, opacity, edgeOpacity = 1) {
    if (shapes.length === 0) {
      return;
    }
    const [gl, buffers] = [this.#gl, this.#upload(shapes, 24)];
    twgl.setUniforms(this.#program, { offset });
    if ("corners" in shapes[0]) {
      gl.disable(gl.CULL_FACE);
    }
    gl.disable(gl.DEPTH_TEST);
    this.#paint(buffers, rgba(colour, opacity / 2), rgba(colour, edgeOpacity / 2));
    gl.enable(gl.DEPTH_TEST);
    this.#paint(buffers, rgba(colour, opacity), rgba(colour, edgeOpacity));
    gl.enable(gl.CULL_FACE);
    for (const { buffer } of [buffers.faces, buffers.edges].flatMap(({ attribs }) => Object.values(attribs ?? {}))) {
      gl.deleteBuffer(buffer);
    }
  }

  /**
   * @param {Shape[]} shapes
   * @param {number} sides
   * @returns {Buffers}
   */
  #upload(shapes, sides) {
    const { position, normal, edges } = meshOf(shapes, sides);
    return {
      faces: twgl.createBufferInfoFromArrays(this.#gl, { position, normal }),
      edges: twgl.createBufferInfoFromArrays(this.#gl, { position: edges, normal: edges.map(() => 0) }),
    };
  }

  /**
   * @param {Buffers} buffers
   * @param {number[]} fill
   * @param {number[]} line
   */
  #paint({ faces, edges }, fill, line) {
    const gl = this.#gl;
    twgl.setBuffersAndAttributes(gl, this.#program, faces);
    twgl.setUniforms(this.#program, { colour: fill });
    twgl.drawBufferInfo(gl, faces);
    twgl.setBuffersAndAttributes(gl, this.#program, edges);
    twgl.setUniforms(this.#program, { colour: line });
    twgl.drawBufferInfo(gl, edges, gl.LINES);
  }
}
