// The one clock of the page: its buttons, its keys, and its place in the address.

import { find, html, part } from "#dom";
import { TICKS_PER_SECOND } from "#run";

/** @import { Moment, Player, Run } from "#run" */

export class Timeline {
  tick = 0;
  /** The request for the next frame, while it plays. */
  #playing = 0;
  #addressTimer = 0;
  #scrubber = find("scrubber", HTMLInputElement);
  #chooser = find("player", HTMLSelectElement);
  #run;
  #changed;

  /**
   * @param {Run} run
   * @param {() => void} changed Called when the tick, the player or the moment has.
   */
  constructor(run, changed) {
    this.#run = run;
    this.#changed = changed;
    /** The moment that was gone to last. */
    this.moment = run.moments[run.problem];
    /** @type {Player} */
    this.player = run.players[0];

    this.#scrubber.max = String(run.ticks);
    this.#scrubber.addEventListener("input", () => this.seek(Number(this.#scrubber.value)));
    this.#chooser.append(...run.players.map(({ number, name }) => html("option", { value: number }, name)));
    this.#chooser.hidden = run.players.length === 1;
    this.#chooser.addEventListener("change", () => {
      this.#follow(Number(this.#chooser.value));
      this.#show(this.tick);
    });
    for (const moment of run.moments) {
      const place = `left: ${(100 * moment.tick) / Math.max(run.ticks, 1)}%`;
      const flag = html("span", { class: moment.kind, style: place, title: moment.heading });
      flag.addEventListener("click", () => this.goTo(moment));
      part("flags").append(flag);
    }
    part("previous").addEventListener("click", () => this.#jump(-1));
    part("back").addEventListener("click", () => this.seek(this.tick - 1));
    part("play").addEventListener("click", () => this.#togglePlay());
    part("forward").addEventListener("click", () => this.seek(this.tick + 1));
    part("next").addEventListener("click", () => this.#jump(1));
    addEventListener("keydown", (event) => this.#press(event));
    // Firefox presses the focused button when Space comes up.
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
    addEventListener("hashchange", () => this.open());
  }

  /** Goes where the address says, or else to the problem. */
  open() {
    const address = new URLSearchParams(location.hash.slice(1));
    const [tick, player, index] = ["tick", "player", "moment"].map((name) => Number.parseInt(address.get(name) ?? "", 10));
    const { moments, problem } = this.#run;
    this.moment = moments[index] ?? (Number.isNaN(tick) ? moments[problem] : this.#momentNear(tick, player));
    this.#follow(Number.isNaN(player) ? this.moment.player : player);
    this.seek(Number.isNaN(tick) ? this.moment.tick : tick);
  }

  /** @param {Moment} moment */
  goTo(moment) {
    this.moment = moment;
    this.#follow(moment.player);
    this.seek(moment.tick);
    part("problem").scrollIntoView({ block: "nearest" });
  }

  /**
   * The moment that an address means if it names none: the nearest of that player's, or else of anyone's.
   * @param {number} tick
   * @param {number} player
   * @returns {Moment}
   */
  #momentNear(tick, player) {
    const { moments, problem } = this.#run;
    const all = [moments[problem], ...moments];
    const own = all.filter((moment) => moment.player === player);
    const away = (/** @type {Moment} */ moment) => Math.abs(moment.tick - tick);
    return (own.length > 0 ? own : all).reduce((best, moment) => (away(moment) < away(best) ? moment : best));
  }

  /** @returns {string} */
  #address() {
    const player = this.#run.players.length > 1 ? `&player=${this.player.number}` : "";
    const isImplied = this.#momentNear(this.tick, this.player.number) === this.moment;
    return `#tick=${this.tick}${player}${isImplied ? "" : `&moment=${this.#run.moments.indexOf(this.moment)}`}`;
  }

  /** @param {number} tick */
  seek(tick) {
    cancelAnimationFrame(this.#playing);
    this.#playing = 0;
    this.#show(tick);
  }

  /** @param {number} number */
  #follow(number) {
    this.player = this.#run.players.find((player) => player.number === number) ?? this.player;
  }

  /** @param {number} tick */
  #show(tick) {
    this.tick = Math.min(Math.max(tick, 0), this.#run.ticks);
    this.#scrubber.value = String(this.tick);
    this.#chooser.value = String(this.player.number);
    this.#chooser.style.setProperty("--colour", this.player.colour);
    part("play").textContent = this.#playing ? "Pause" : "Play";
    part("clock").textContent = `tick ${this.tick} of ${this.#run.ticks}`;
    // Browsers limit how often the address may change, so it waits for the clock to rest.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", this.#address()), 200);
    this.#changed();
  }

  /** @param {1 | -1} direction */
  #jump(direction) {
    const { moments } = this.#run;
    const inOrder = direction > 0 ? moments : moments.toReversed();
    // Several moments can share a tick, so from a moment the jump goes by the list and not by the clock.
    const next = this.moment.tick === this.tick
      ? inOrder[inOrder.indexOf(this.moment) + 1]
      : inOrder.find((moment) => Math.sign(moment.tick - this.tick) === direction);
    if (next) {
      this.goTo(next);
    }
  }

  #togglePlay() {
    if (this.#playing) {
      this.seek(this.tick);
      return;
    }
    const [from, began] = [this.tick === this.#run.ticks ? 0 : this.tick, performance.now()];
    const advance = () => {
      const tick = from + Math.floor(((performance.now() - began) / 1000) * TICKS_PER_SECOND);
      if (tick >= this.#run.ticks) {
        this.seek(tick);
        return;
      }
      this.#playing = requestAnimationFrame(advance);
      if (tick !== this.tick) {
        this.#show(tick);
      }
    };
    advance();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // These keys work whichever control has the focus. Enter still presses a button, and ↑ and ↓ choose a player.
    // AltGr, which some layouts need for brackets, counts as Ctrl and Alt together.
    if (event.metaKey || event.ctrlKey !== event.altKey) {
      return;
    }
    const stride = event.shiftKey ? TICKS_PER_SECOND : 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      " ": () => this.#togglePlay(),
      ArrowLeft: () => this.seek(this.tick - stride),
      ArrowRight: () => this.seek(this.tick + stride),
      Home: () => this.seek(0),
      End: () => this.seek(this.#run.ticks),
      "[": () => this.#jump(-1),
      "]": () => this.#jump(1),
    };
    const action = actions[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  }
}
