// The text of `explain`, in which the name of a surface lights it up.

import { html, part } from "#dom";
import { nearestPose } from "#run";

/** @import { Run, Scene } from "#run" */

/**
 * Gives a function that turns a text into nodes, with a target for each surface that it names.
 * @param {Run} run
 * @param {(surfaces: number[]) => void} light
 * @returns {(text: string) => (Node | string)[]}
 */
export function createLinker(run, light) {
  const names = Object.keys(run.names).sort((one, other) => other.length - one.length);
  if (names.length === 0) {
    return (text) => [text];
  }
  const literals = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${literals.join("|")})(?![0-9A-Za-z])`);
  /** @type {(name: string) => HTMLElement} */
  const link = (name) => {
    const target = html("span", { class: "surface", tabindex: 0 }, name);
    for (const event of ["pointerenter", "focus"]) {
      target.addEventListener(event, () => light(run.names[name]));
    }
    target.addEventListener("pointerleave", () => {
      if (document.activeElement !== target) {
        light([]);
      }
    });
    target.addEventListener("blur", () => light([]));
    return target;
  };
  // Splitting at a group puts the names at the odd places.
  return (text) => text.split(pattern).map((piece, index) => (index % 2 === 1 ? link(piece) : piece));
}

/**
 * @param {Scene} scene
 * @param {string | null} verdict What the invariants say of this tick, which comes before all else.
 * @param {(text: string) => (Node | string)[]} linked
 */
export function showAccount({ tick, player }, verdict, linked) {
  const swatch = html("span", { class: "swatch", style: `--colour: ${player.colour}` });
  part("account-heading").replaceChildren(html("span", {}, swatch, `Tick ${tick}, ${player.name}`));
  part("account-verdict").replaceChildren(...linked(verdict ?? ""));
  part("account-verdict").hidden = verdict === null;
  const text = player.accounts[tick];
  if (text === undefined) {
    const cell = nearestPose(player, tick).cell.toString(16).toUpperCase().padStart(8, "0");
    const advice = `Only the ticks around marks and findings are explained here. For this one, save the recording and run: doorstep explain REC --tick ${tick}`;
    part("account").replaceChildren(html("p", {}, `In 0x${cell}.`), html("p", { class: "aside" }, advice));
    return;
  }
  const lines = text.split("\n").filter((line) => line !== "");
  // The reason is what a reader came for, so it goes above the steps that led to it.
  const isReason = (/** @type {string} */ line) => /^(Why|Wrong)\b/.test(line);
  const paragraphs = [...lines.filter(isReason), ...lines.filter((line) => !isReason(line))].map((line) => {
    const [, lead, rest] = /^(Before:|Input:|After:|Why:|Wrong \S+:)(.*)$/.exec(line) ?? [];
    if (lead !== undefined) {
      return html("p", {}, html("b", {}, lead), ...linked(rest));
    }
    const indent = line.length - line.trimStart().length;
    return html("p", { class: "step", style: `margin-left: ${1 + indent / 2}em` }, ...linked(line.trimStart()));
  });
  part("account").replaceChildren(...paragraphs);
}
