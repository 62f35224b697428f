// The panels that are about one moment: its heading and verdict, its location, its script, and its text for an issue.

import { html, part } from "#dom";
import { unpack } from "#run";

/** @import { Moment, Run } from "#run" */

/** @param {HTMLElement} button */
async function copy(button) {
  const source = part(button.dataset.copies ?? "");
  getSelection()?.selectAllChildren(source);
  const label = (button.dataset.label ??= button.textContent ?? "");
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

/**
 * Makes a button save the bytes that an element holds. The button is hidden if there are none.
 * @param {string} buttonId
 * @param {string} dataId
 * @param {string} fileName
 */
function offerFile(buttonId, dataId, fileName) {
  part(buttonId).hidden = part(dataId).textContent === "";
  part(buttonId).addEventListener("click", async () => {
    html("a", { href: URL.createObjectURL(await unpack(dataId)), download: fileName }).click();
  });
}

/**
 * Shows the text in the element with this id, or hides the element if there is none.
 * @param {string} id
 * @param {string | null} text
 */
function showText(id, text) {
  part(id).textContent = text;
  part(id).hidden = !text;
}

/**
 * Fills in what is said of the whole run.
 * @param {Run["about"]} about
 */
export function showAbout({ name, facts, needs, notice }) {
  const stem = name.replace(/\.[^.]*$/, "");
  part("name").textContent = name;
  part("facts").append(...facts.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
  showText("needs", needs);
  showText("notice", notice);
  offerFile("save", "recording-data", `${stem}.rec`);
  offerFile("download", "download-data", `${stem}-scripts.zip`);
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.copies) {
      button.addEventListener("click", () => copy(button));
    }
  }
}

/**
 * Lists the moments, and gives the function that shows one of them.
 * @param {Run} run
 * @param {(text: string) => (Node | string)[]} linked
 * @param {(moment: Moment) => void} choose Called when the reader picks a moment from the list.
 * @returns {(moment: Moment) => void}
 */
export function createMoments(run, linked, choose) {
  /** @type {(moment: Moment) => Node[]} */
  const swatch = (moment) => {
    const player = run.players.length > 1 ? run.players.find(({ number }) => number === moment.player) : undefined;
    return player ? [html("span", { class: "swatch", style: `--colour: ${player.colour}` })] : [];
  };
  const entries = run.moments.map((moment) => {
    const entry = html("button", { class: moment.kind }, ...swatch(moment), moment.heading, html("small", {}, moment.text));
    entry.addEventListener("click", () => choose(moment));
    return entry;
  });
  part("moments").append(...entries.map((entry) => html("li", {}, entry)));
  part("moments-panel").hidden = entries.length === 1;

  /** @type {Moment | undefined} */
  let shown;
  return (moment) => {
    if (moment === shown) {
      return;
    }
    shown = moment;
    const [index, { script, command, outcome }] = [run.moments.indexOf(moment), moment.reproduction];
    part("heading").replaceChildren(...swatch(moment), moment.heading);
    part("verdict").replaceChildren(...linked(moment.verdict ?? ""));
    part("verdict").hidden = moment.verdict === null;
    part("note").replaceChildren(...linked(moment.text));
    part("note").hidden = moment.text === "" || Boolean(moment.verdict?.startsWith(moment.text));
    part("location").textContent = moment.location;
    part("location-row").hidden = moment.location === null;
    part("script-heading").textContent = `Script for tick ${moment.tick}`;
    part("script-steps").hidden = part("copy-script").hidden = script === null;
    showText("script", script);
    showText("command", command);
    showText("outcome", outcome);
    part("issue-heading").textContent = `Issue for tick ${moment.tick}`;
    part("issue").textContent = run.issues[index];
    entries.forEach((entry, other) => entry.setAttribute("aria-current", String(other === index)));
  };
}
