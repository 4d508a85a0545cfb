// The page in Chromium at a phone's size, against nodes that these tests start on loopback.
// NETWRIGHT names the program. If SCREENSHOTS names a folder, pictures of the page go there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const PHONE = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const PATIENCE_MS = 60_000;
const folder = mkdtempSync(join(tmpdir(), "netwright-"));

function certify(name) {
  const [certificate, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
  execFileSync("openssl", [...options.split(" "), "-out", certificate, "-keyout", key], { stdio: "pipe" });
  return { certificate, key };
}

const [trusted, other] = [certify("trusted"), certify("other")];
const publicKey = new X509Certificate(readFileSync(trusted.certificate)).publicKey.export({ type: "spki", format: "der" });
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: [
    ..."--disable-gpu --disable-quic --no-first-run --disable-background-networking".split(" "),
    ..."--disable-component-update --disable-sync".split(" "),
    `--ignore-certificate-errors-spki-list=${createHash("sha256").update(publicKey).digest("base64")}`,
  ],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Deploys the ward with two nurses, and stops it after the test. */
async function deploy(t, ...pageOptions) {
  const home = mkdtempSync(join(folder, "node-"));
  const options = { cwd: home, env: { ...process.env, NETWRIGHT_HOME: home }, encoding: "utf8", stdio: "pipe" };
  const run = (...words) => execFileSync(process.env.NETWRIGHT, words, options).trim();
  copyFileSync(new URL("../designs/ward.ron", import.meta.url), join(home, "ward.ron"));
  writeFileSync(join(home, "ward.site.ron"), "Site(version: 1)");
  [1, 2].forEach((number) => run("people", "add", "ward.site.ron", `Nurse ${number}`, `nurse[${number}]`));
  run("people", "page", "ward.site.ron", "--listen", await freeAddress(), ...pageOptions);
  t.after(() => run("stop"));
  run("deploy", "ward.ron");
  return { run, home, link: (name) => run("people", "link", name), status: () => JSON.parse(run("status", "--json")) };
}

/** A phone of its own. The test fails if its page has an error, opens a dialog, or asks for anything elsewhere. */
async function open(t, link) {
  const context = await browser.newContext(PHONE);
  const page = await context.newPage();
  const [faults, { origin, hash }] = [[], new URL(link)];
  page.setDefaultTimeout(PATIENCE_MS);
  page.loads = 0;
  page.on("load", () => (page.loads += 1));
  page.on("pageerror", (error) => faults.push(error));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => {
    const url = new URL(request.url());
    const leaks = request.headers().referer || (hash && url.search.includes(hash.slice(1)));
    if (url.origin !== origin || leaks) {
      faults.push(url.href);
    }
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(link);
  return page;
}

const sees = (page, text) => page.getByText(text).filter({ visible: true }).waitFor();
const words = (page) => page.locator("body").innerText();
const tap = (page, name) => page.getByRole("button", { name, exact: true }).tap();

async function look(page, name) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}

test("questions, alerts and tasks arrive without a reload, and only for their person", async (t) => {
  const ward = await deploy(t);
  const [one, two] = [await open(t, ward.link("Nurse 1")), await open(t, ward.link("Nurse 2"))];
  await sees(one, "Nothing for you now");
  await look(one, "nothing");
  ["call", "plan"].forEach((input) => ward.run("send", input));
  await Promise.all([sees(one, "Breakfast"), sees(two, "The shift is planned")]);
  await one.getByRole("button", { name: "yes" }).tap({ trial: true });
  await look(one, "inbox");
  assert.doesNotMatch(await words(one), /room 2|Nothing for you/);
  assert.doesNotMatch(await words(two), /room 1|Wash|Nurse 1/);
  assert.ok((await one.getByRole("button").first().boundingBox()).height >= 44);

  await tap(one, "yes");
  await Promise.all([sees(one, "You answered “yes”"), sees(one, "You are expected in room 1")]);
  await look(one, "answered");
  assert.deepEqual(ward.status().questions.map((question) => question.person), ["nurse[2]"]);
  assert.match(ward.run("record"), /Nurse 1 answers yes to: Can you go to room 1/);
  assert.deepEqual([one.loads, two.loads], [1, 1]);
});

test("another person's link cannot answer a question", async (t) => {
  const ward = await deploy(t);
  const two = await open(t, ward.link("Nurse 2"));
  ward.run("send", "call");
  const { number } = ward.status().questions.find((question) => question.person === "nurse[1]");
  await two.route("**/answer", (route) => route.continue({ postData: JSON.stringify({ number, answer: "yes" }) }));
  await tap(two, "yes");
  await sees(two, "That question is no longer open.");
  await look(two, "closed");
  assert.equal(ward.status().questions.length, 2);
});

test("a wrong link shows nothing, and a revoked one empties a page that is open", async (t) => {
  const ward = await deploy(t);
  const link = ward.link("Nurse 1");
  ward.run("send", "call");
  for (const wrong of [link.slice(0, -1) + (link.endsWith("0") ? "1" : "0"), link.slice(0, -4), link.split("#")[0]]) {
    const page = await open(t, wrong);
    await sees(page, "This link does not work");
    assert.doesNotMatch(await page.content(), /Ward|Nurse|room/);
  }
  const page = await open(t, link);
  await sees(page, "Can you go to room 1");
  ward.run("people", "revoke", "Nurse 1");
  await sees(page, "This link does not work");
  assert.doesNotMatch(await page.content(), /Ward|Nurse|room/);
  await look(page, "revoked");
  await page.goto(ward.link("Nurse 1"));
  await sees(page, "Can you go to room 1");
});

test("markup in a design stays text, long text fits, and the policy stops a script that got in", async (t) => {
  const ward = await deploy(t);
  const page = await open(t, ward.link("Nurse 1"));
  ["choose", "long"].forEach((input) => ward.run("send", input));
  for (const text of ["Ward <b>4</b>", "<img src=x onerror=alert(1)> & <script>", "</p><style>", "<i>Walk</i>", "<a href=x>"]) {
    await sees(page, text);
  }
  assert.equal(await page.locator("body :is(b, img, script, style, i, a)").count(), 0);
  await page.getByRole("button", { name: "yes" }).tap({ trial: true });
  await page.evaluate(() => scrollTo(0, 0));
  await look(page, "long");
  await page.evaluate(() => scrollTo(0, 1000));
  assert.ok(await page.evaluate(() => scrollY > 0));
  [1, 2, 3].forEach(() => ward.run("send", "long"));
  await sees(page, "Earlier alerts");
  assert.equal(await page.evaluate(() => scrollY), 0);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<img>")), /TrustedHTML/);
  await tap(page, "send somebody else who is nearer");
  await sees(page, "You answered");
});

test("a page says that its node has gone, and carries on when that is back", async (t) => {
  const ward = await deploy(t);
  const page = await open(t, ward.link("Nurse 1"));
  ["call", "plan"].forEach((input) => ward.run("send", input));
  await sees(page, "Breakfast");
  // Its group, which has its standby too.
  process.kill(-ward.status().pid, "SIGKILL");
  await sees(page, "The connection is lost");
  assert.ok(await page.getByRole("button", { name: "yes" }).isDisabled());
  await look(page, "lost");
  ward.run("deploy", "ward.ron");
  await tap(page, "yes");
  await sees(page, "You are expected in room 1");
  assert.match(await words(page), /The shift is planned[^]*Breakfast/);
  assert.doesNotMatch(await words(page), /connection is lost/);
  assert.equal(page.loads, 1);
});

test("with a certificate the page speaks only TLS, and the key stays in its file", async (t) => {
  const ward = await deploy(t, "--certificate", trusted.certificate, "--key", trusted.key);
  const link = ward.link("Nurse 1");
  assert.match(link, /^https:/);
  const page = await open(t, link);
  ward.run("send", "call");
  await tap(page, "yes");
  await sees(page, "You are expected in room 1");
  await assert.rejects(fetch(link.replace("https:", "http:")));

  ward.run("people", "page", "ward.site.ron", "--key", other.key);
  assert.throws(() => ward.run("deploy", "ward.ron"), /not the one that its certificate was made for/);
  ward.run("people", "page", "ward.site.ron", "--certificate", other.certificate);
  ward.run("deploy", "ward.ron");
  await sees(page, "The connection is lost");
  await assert.rejects(open(t, link), /ERR_CERT_AUTHORITY_INVALID/);

  const files = readdirSync(ward.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"));
  const all = [...kept, ward.run("status", "--json"), ward.run("record")].join();
  assert.ok(all.includes(other.key));
  [trusted, other].forEach(({ key }) => assert.ok(!all.includes(readFileSync(key, "utf8").split("\n")[2])));
});
