// Opens reports in headless Chromium and uses them as a reader would.
//
//   DOORSTEP      the command
//   CHROMIUM      the browser
//   SCREENSHOTS   optional: a folder for a picture of each page at each size

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

// With the game's files, a capture would get no stand-in ground.
delete process.env.ACDREAM_DAT_DIR;

const RUNS = fileURLToPath(new URL("../../../../tests/data/reports/", import.meta.url));
const TRAPS = fileURLToPath(new URL("../../../../recordings/traps/", import.meta.url));
const LAPTOP = { viewport: { width: 1366, height: 768 } };
const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

const folder = mkdtempSync(join(tmpdir(), "doorstep-report-"));
const launch = (...flags) => chromium.launch({ executablePath: process.env.CHROMIUM, args: [...QUIET, ...flags] });
const browser = await launch("--use-angle=swiftshader", "--enable-unsafe-swiftshader");
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const doorstep = (...words) => execFileSync(process.env.DOORSTEP, words, { encoding: "utf8" });
const TRAP_NAMES = readdirSync(TRAPS).filter((file) => file.endsWith(".walk")).map((file) => file.slice(0, -5));
const run = (name) => join(name === "hour" ? folder : TRAP_NAMES.includes(name) ? TRAPS : RUNS, name === "capture" ? "capture.zip" : `${name}.walk`);

/** What `report` said of each run that it has been given. */
const reports = {};

/** Opens the report of a run for `use`, and then checks that the page logged nothing and asked for nothing. */
async function withReport(name, { device = LAPTOP, address = "", within = browser }, use) {
  const file = join(folder, `${name}.html`);
  const rules = TRAP_NAMES.includes(name) ? ["--rules", "original"] : [];
  const written = (reports[name] ??= JSON.parse(doorstep("report", run(name), "-o", file, "--json", ...rules)));
  const context = await within.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  page.setDefaultTimeout(120_000);
  const [url, complaints] = [pathToFileURL(file).href, []];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === url || /^(data|blob):/.test(request.url()) || complaints.push(request.url()));
  await page.goto(url + address);
  await page.waitForSelector("#account p, #failure:not([hidden])");
  assert.equal(await page.textContent("#failure"), "");
  await use(page, written);
  await context.close();
  assert.deepEqual(complaints, []);
}

const tickOf = async (page) => Number(await page.inputValue("#scrubber"));
const picture = (page) => page.locator("#view").screenshot();

/** The page has every line of `explain` for that tick, and no other. */
async function assertExplains(page, name, tick, player = 0) {
  const said = doorstep("explain", run(name), "--tick", String(tick), "--player", String(player)).split("\n");
  const expected = said.slice(said.findIndex((line) => line.startsWith("Tick ")) + 1, said.findIndex((line) => line.startsWith("Why:")) + 1).map((line) => line.trim());
  assert.deepEqual((await page.locator("#account p").allTextContents()).sort(), expected.filter(Boolean).sort());
}

async function copied(page, label) {
  const button = await page.getByRole("button", { name: label }).elementHandle();
  await button.click();
  await page.waitForFunction((pressed) => pressed.textContent === "Copied", button);
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Takes only the page's download into an empty folder, and runs the page's command there. */
async function followInstructions(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const cwd = mkdtempSync(join(folder, "reader-"));
  execFileSync("unzip", ["-q", await download.path()], { cwd });
  const [program, ...words] = (await page.textContent("#command")).split(" ");
  assert.equal(program, "doorstep");
  return spawnSync(process.env.DOORSTEP, words, { cwd, encoding: "utf8" });
}

/** Everything on the page that is about one moment. */
const momentOf = (page) => Promise.all(["#heading", "#note", "#location", "#script-heading", "#issue"].map((id) => page.textContent(id)));

test("the hut's ramp opens on its mark, and the timeline drives every panel", () =>
  withReport("ramp", {}, async (page, { problem }) => {
    assert.equal(await page.textContent("#heading"), `Mark at tick ${problem.tick}`);
    assert.equal(await page.textContent("#note"), "can't get down <b>here</b> </script> {data}");
    assert.equal(await copied(page, "Copy /loc"), problem.location);
    assert.match(await copied(page, "Copy script"), /^expect .*blocked/m);
    await assertExplains(page, "ramp", problem.tick);

    const panels = async () => [await picture(page), await page.locator("#plan").screenshot(), await page.locator("#chart").screenshot()];
    const before = await panels();
    await page.locator("#scrubber").fill("20");
    await assertExplains(page, "ramp", 20);
    const later = await panels();
    before.forEach((panel, index) => assert.notDeepEqual(later[index], panel));
    await page.waitForURL(/#tick=20$/);

    for (const [key, tick] of [["ArrowRight", 21], ["Shift+ArrowRight", 51], ["Home", 0], ["]", problem.tick]]) {
      await page.keyboard.press(key);
      assert.equal(await tickOf(page), tick, key);
    }
    await page.keyboard.press("Home");
    await page.keyboard.press("Space");
    await page.waitForFunction(() => Number(document.getElementById("scrubber").value) > 3);
  }));

test("pointing at a polygon's name lights it up, and the view turns and zooms", () =>
  withReport("ramp", {}, async (page) => {
    const seen = [await picture(page)];
    await page.locator("#account .surface").first().hover();
    assert.ok((await page.locator("#plan-signs .lit").count()) > 0);
    seen.push(await picture(page));
    await page.mouse.move(600, 200);
    await page.mouse.down();
    await page.mouse.move(700, 220);
    await page.mouse.up();
    assert.equal(await page.locator("#plan-signs .lit").count(), 0);
    seen.push(await picture(page));
    await page.keyboard.press("+");
    seen.push(await picture(page));
    assert.equal(new Set(seen.map((bytes) => bytes.toString("hex"))).size, seen.length);
  }));

test("a trap opens on its finding, with its script in the issue, and gives its recording back", () =>
  withReport("trap", {}, async (page) => {
    assert.match(await page.textContent("#heading"), /^Broken invariant “stuck” at tick \d+$/);
    const script = await copied(page, "Copy script");
    assert.ok((await page.textContent("#issue")).includes(script));

    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    assert.equal(download.suggestedFilename(), "trap.rec");
    const [replayed] = JSON.parse(doorstep("replay", await download.path(), "--json")).recordings;
    assert.equal(replayed.hash, JSON.parse(doorstep("run", run("trap"), "--json")).hash);
  }));

test("a run with no player follows the objects that move", () =>
  withReport("server", { address: "#tick=5&player=4" }, async (page) => {
    assert.match(await page.textContent("#account-heading"), /Tick 5, Arrow-1/);
    assert.match(await page.textContent("#account"), /Gate/);
    assert.equal(await page.locator("#player option").count(), 7);
  }));

test("the address names a tick and a player, and a mark takes the page to its own player", () =>
  withReport("two-players", { address: "#tick=12&player=0" }, async (page, { problem }) => {
    await assertExplains(page, "two-players", 12, 0);
    assert.equal(await page.locator("#plan-signs circle").count(), 2);
    await page.locator("#moments button").last().click();
    assert.equal(await page.inputValue("#player"), "1");
    await assertExplains(page, "two-players", problem.tick, 1);
  }));

for (const name of TRAP_NAMES) {
  test(`each problem of the trap ${name} fails again from what the page offers, and the plan shows its ground`, () =>
    withReport(name, {}, async (page) => {
      assert.ok((await page.locator("#plan-ground").locator(".floor, .ledge, .steep, .land").count()) > 0);
      const entries = await page.locator("#moments button").all();
      for (const entry of entries) {
        await entry.dispatchEvent("click");
        const [kind, heading, note] = [await entry.getAttribute("class"), ...(await momentOf(page))];
        if (kind === "end") {
          assert.match(await page.textContent("#outcome"), /^There is no script, since there is no problem/);
          continue;
        }
        const { status, stderr } = await followInstructions(page);
        const problem = { finding: `: ${/“(.*)”/.exec(heading)?.[1]}: `, "near-trap": "near-trap at", expectation: /, but (.*)\.$/.exec(note)?.[1] };
        assert.ok(status === 1 && stderr.includes(problem[kind]), `${heading}: status ${status}: ${stderr}`);
      }
    }));
}

test("the verdict comes first: the body is stuck, and the game itself does this", () =>
  withReport("cones", {}, async (page) => {
    assert.match(await page.textContent("#heading"), /“stuck”/);
    for (const panel of ["#problem", "#account-panel"]) {
      assert.match(await page.locator(panel).locator(".verdict, #note, #account").first().textContent(), /The game itself does this/);
    }
  }));

test("a zipped capture opens where its client was stopped, on ground that is called a stand-in", () =>
  withReport("capture", {}, async (page) => {
    assert.match(await page.textContent("#note"), /^the client was stopped/);
    assert.match(await page.textContent("#notice"), /stand-in/);
    assert.ok((await page.locator("#plan-signs .reported.apart").count()) > 0);
    const { status, stderr } = await followInstructions(page);
    assert.ok(status === 1 && stderr.includes("expected near"), stderr);
  }));

test("an object is shown where and when it is", () =>
  withReport("objects", {}, async (page) => {
    const objectsAt = async (tick) => {
      await page.locator("#scrubber").fill(String(tick));
      const signs = await page.locator("#plan-signs").locator(".entity, .passable").all();
      const kinds = await Promise.all(signs.map((sign) => sign.getAttribute("class")));
      return (await page.locator("#plan-signs .object-name").allTextContents()).map((name, index) => `${name}: ${kinds[index]}`);
    };
    assert.equal(await page.locator("#plan-signs .hit").count(), 1);
    assert.deepEqual(await objectsAt(5), []);
    assert.deepEqual(await objectsAt(40), ["Gate: entity"]);
    assert.deepEqual(await objectsAt(75), ["Gate: passable", "Parcel: entity"]);
    const inFlight = await page.locator("#plan-signs .entity").getAttribute("d");
    assert.deepEqual(await objectsAt(82), ["Parcel: entity"]);
    assert.notEqual(await page.locator("#plan-signs .entity").getAttribute("d"), inFlight);
  }));

test("two marks of one tick each have their own address, note, location and text", () =>
  withReport("same-tick", {}, async (page) => {
    const seen = [];
    for (const [number, name] of ["Ann", "Bo"].entries()) {
      await page.locator("#moments button").nth(number).click();
      await page.waitForURL(new RegExp(`player=${number}$`));
      const [heading, note, location, , issue] = (seen[number] = await momentOf(page));
      assert.ok(heading.endsWith(name) && [heading, note, location].every((text) => issue.includes(text)), issue);
      await page.reload();
      await page.waitForSelector("#account p");
      assert.deepEqual(await momentOf(page), seen[number]);
    }
    assert.notEqual(seen[0][2], seen[1][2]);
    assert.deepEqual(await page.locator("#plan-signs .name").allTextContents(), ["Ann", "Bo"]);
    await page.keyboard.press("End");
    assert.match(await page.textContent("#account"), /It has left\./);
  }));

test("an address near a mark opens on that mark", () =>
  withReport("same-tick", { address: "#tick=12&player=0" }, async (page) => {
    assert.equal(await page.textContent("#heading"), "Mark at tick 11, Ann");
  }));

test("the keys go on working after any control has been used", () =>
  withReport("same-tick", {}, async (page) => {
    for (const control of ["#player", "#plan-closer", "#moments button", "#scrubber"]) {
      await page.locator(control).first().focus();
      const player = await page.inputValue("#player");
      for (const [key, tick] of [["Home", 0], ["ArrowRight", 1], ["ArrowLeft", 0]]) {
        await page.keyboard.press(key);
        assert.deepEqual([await tickOf(page), await page.inputValue("#player")], [tick, player], `${key} on ${control}`);
      }
      await page.keyboard.press("Space");
      await page.waitForFunction(() => Number(document.getElementById("scrubber").value) > 0);
      await page.keyboard.press("Home");
      await page.keyboard.press("]");
      assert.equal(await tickOf(page), 11, control);
    }
  }));

test("on a phone a row shows its note, and a tap on it brings the change into view", () =>
  withReport("same-tick", { device: PHONE }, async (page) => {
    const note = page.locator("#moments small").first();
    assert.ok(await note.evaluate((row) => row.scrollHeight <= row.clientHeight && row.scrollWidth <= row.clientWidth));
    await note.tap();
    assert.match(await page.textContent("#heading"), /Ann$/);
    const { y } = await page.locator("#heading").boundingBox();
    assert.ok(y >= 0 && y < PHONE.viewport.height / 2, String(y));
  }));

test("an hour with a mouse that never rests is under 3 MB, and explains the ticks around each mark", () => {
  let seed = 1;
  const roll = (sides) => (seed = (seed * 48271) % 2147483647) % sides;
  const lines = ["run"];
  for (let tick = 1; tick <= 108_000; tick++) {
    lines.push(...(tick % 150 === 0 ? [`jump 0.${roll(10)}`] : []), ...(tick % 9000 === 0 ? ["mark"] : []));
    lines.push(...(tick % 1800 === 1 ? ["teleport 0xA9B40025 [100 100 94]"] : []));
    lines.push(`input forward 32767 look ${roll(1000) - 500} for 1`);
  }
  writeFileSync(run("hour"), lines.join("\n"));
  return withReport("hour", {}, async (page, { bytes }) => {
    assert.ok(bytes < 3_000_000, `${bytes} bytes`);
    console.log(`an hour's report has ${bytes} bytes`);
    await page.keyboard.press("Home");
    await page.keyboard.press("]");
    await page.keyboard.press("Shift+ArrowLeft");
    await assertExplains(page, "hour", await tickOf(page));
    const scale = () => page.locator("#plan-signs text").last().textContent();
    assert.equal(await scale(), "2 m");
    await page.click("#plan-further");
    assert.equal(await scale(), "5 m");
  });
});

test("without WebGL the rest of the page works", async () => {
  const plain = await launch("--disable-3d-apis");
  try {
    await withReport("ramp", { within: plain }, async (page) => {
      assert.ok((await page.isVisible("#no-view")) && !(await page.isVisible("#view")));
      await page.locator("#account .surface").first().focus();
      assert.ok((await page.locator("#plan-signs .lit").count()) > 0);
    });
  } finally {
    await plain.close();
  }
});

for (const [size, device] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
  for (const name of ["ramp", "cones", "two-players", "capture"]) {
    test(`${name} fits a ${size}, with the problem and the timeline on the first screen`, () =>
      withReport(name, { device }, async (page) => {
        const { width, height } = device.viewport;
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        for (const id of ["#heading", "#view", "#scrubber", "#play"]) {
          const box = await page.locator(id).boundingBox();
          assert.ok(box.x >= 0 && box.x + box.width <= width && box.y + box.height <= height, id);
        }
        if (process.env.SCREENSHOTS) {
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${size}.png`) });
        }
      }));
  }
}
