// A camera that circles a point, moved by mouse, touch or keys.

import { part } from "#dom";

/** @import { Point } from "#run" */

/** Radians for a pixel of drag, and for a key press. */
const [DRAG, PRESS] = [0.008, 0.15];

export class Orbit {
  #pitch = 0.55;
  #distance = 7.5;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();
  #yaw;
  #moved;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} yaw The way that it looks, in radians clockwise from north.
   * @param {() => void} moved
   */
  constructor(canvas, yaw, moved) {
    this.#yaw = yaw;
    this.#moved = moved;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#move(0, 0, 1.15 ** Math.sign(event.deltaY));
    });
    part("closer").addEventListener("click", () => this.#move(0, 0, 0.8));
    part("further").addEventListener("click", () => this.#move(0, 0, 1.25));
    addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * Where it is, from the point that it looks at.
   * @returns {Point}
   */
  eye() {
    const level = this.#distance * Math.cos(this.#pitch);
    return [-level * Math.sin(this.#yaw), -level * Math.cos(this.#yaw), this.#distance * Math.sin(this.#pitch)];
  }

  /**
   * @param {number} yaw
   * @param {number} pitch
   * @param {number} zoom
   */
  #move(yaw, pitch, zoom) {
    this.#yaw += yaw;
    this.#pitch = Math.min(Math.max(this.#pitch + pitch, -0.3), 1.55);
    this.#distance = Math.min(Math.max(this.#distance * zoom, 1.5), 120);
    this.#moved();
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) {
      return;
    }
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const [was, now] = [last, event].map(({ x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1));
      this.#move(0, 0, was / now);
    } else {
      this.#move((event.x - last.x) * DRAG, (event.y - last.y) * DRAG, 1);
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    /** @type {Record<string, [number, number, number] | undefined>} */
    const moves = {
      a: [PRESS, 0, 1], d: [-PRESS, 0, 1], w: [0, PRESS, 1], s: [0, -PRESS, 1],
      "+": [0, 0, 0.8], "=": [0, 0, 0.8], "-": [0, 0, 1.25],
    };
    const move = moves[event.key.toLowerCase()];
    if (move && !event.ctrlKey && !event.metaKey) {
      // The list of players would otherwise take a letter as the start of a name.
      event.preventDefault();
      this.#move(...move);
    }
  }
}
