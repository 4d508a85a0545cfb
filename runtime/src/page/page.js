// Shows one person's inbox, and keeps it up to date. Whatever the node sends is only ever set as text.

/** @typedef {{number: number, text: string, answers: string[]}} Question */
/** @typedef {{number: number, at: number, text: string}} Alert */
/** @typedef {{title: string, details: [string, string][]}} Task */
/**
 * @typedef {object} Inbox
 * @property {string} design
 * @property {string} person
 * @property {boolean} has_halted
 * @property {Question[]} questions
 * @property {Alert[]} alerts
 * @property {Task[]} tasks
 */
/** @typedef {"connecting" | "live" | "lost" | "refused"} Connection */

// The node says something at least every 20 s.
const SILENCE_MS = 30_000;
const RETRY_MS = 2000;
// A tap that was meant for one question must not land on another that has just moved there.
const STEADY_MS = 600;
const OUTCOME_MS = 6000;
const FORBIDDEN = 403;
/** @type {Inbox} */
const EMPTY = { design: "Netwright", person: "", has_halted: false, questions: [], alerts: [], tasks: [] };
const WORDS = { connecting: "Connecting…", live: "Connected", lost: "Not connected", refused: "" };

const headers = { authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` };
/** @type {Connection} */
let connection = "connecting";
let isSending = false;
let unsteady = 0;
let outcomeTimer = 0;
let newest = Infinity;
let waiting = new AbortController();

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function paragraph(text) {
  return Object.assign(element("p", text), { dir: "auto" });
}

/**
 * @param {string} name
 * @returns {string}
 */
function spaced(name) {
  return name.replaceAll("_", " ");
}

/**
 * Leaves the items that stay as they are, so that they keep the focus and are not read out again.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {(item: T) => HTMLElement[]} draw
 * @returns {boolean} Whether anything changed.
 */
function fill(id, items, draw) {
  const list = part(id);
  const keys = items.map((item) => JSON.stringify(item));
  const rows = /** @type {HTMLCollectionOf<HTMLElement>} */ (list.children);
  const before = [...rows].map((row) => row.dataset.key).join();
  [...rows].filter((row) => !keys.includes(row.dataset.key ?? "")).forEach((row) => row.remove());
  items.forEach((item, at) => {
    if (rows[at]?.dataset.key !== keys[at]) {
      const row = element("li", ...draw(item));
      row.dataset.key = keys[at];
      list.insertBefore(row, rows[at] ?? null);
    }
  });
  [...rows].slice(items.length).forEach((row) => row.remove());
  list.parentElement?.toggleAttribute("hidden", items.length === 0);
  return before !== keys.join();
}

/**
 * @param {Question} question
 * @returns {HTMLElement[]}
 */
function drawQuestion({ number, text, answers }) {
  const buttons = answers.map((word) => {
    const button = element("button", spaced(word));
    button.addEventListener("click", () => answer(number, word));
    return button;
  });
  return [paragraph(text), element("div", ...buttons)];
}

/**
 * @param {Alert} alert
 * @param {number} now On the same clock as the alert's time.
 * @returns {HTMLElement[]}
 */
function drawAlert({ at, text }, now) {
  const time = new Date(Date.now() - (now - at));
  return [paragraph(text), element("time", time.toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" }))];
}

/**
 * @param {Task} task
 * @returns {HTMLElement[]}
 */
function drawTask({ title, details }) {
  const rows = details.flatMap(([name, value]) => [element("dt", spaced(name)), element("dd", value)]);
  return [paragraph(title), element("dl", ...rows)];
}

/** @returns {void} */
function enableButtons() {
  for (const button of document.querySelectorAll("button")) {
    button.disabled = connection !== "live" || isSending || unsteady > 0;
  }
}

/** @returns {void} */
function holdButtons() {
  unsteady += 1;
  setTimeout(() => {
    unsteady -= 1;
    enableButtons();
  }, STEADY_MS);
}

/**
 * @param {Connection} next
 * @returns {void}
 */
function setConnection(next) {
  if (next !== connection) {
    connection = next;
    document.body.className = next;
    part("connection").textContent = WORDS[next];
    part("connection").hidden = next === "refused";
    part("lost").hidden = next !== "lost";
    part("refused").hidden = next !== "refused";
    holdButtons();
  }
  part("nothing").hidden = next !== "live" || document.querySelector("li, .notice[id]:not([hidden])") !== null;
  enableButtons();
}

/**
 * @param {Inbox} inbox
 * @param {number} now
 * @returns {void}
 */
function show({ design, person, has_halted, questions, alerts, tasks }, now) {
  part("design").textContent = design;
  part("person").textContent = person;
  part("halted").hidden = !has_halted;
  document.title = questions.length > 0 ? `(${questions.length}) ${design}` : design;
  if (fill("questions", questions, drawQuestion)) {
    holdButtons();
  }
  fill("alerts", alerts, (alert) => drawAlert(alert, now));
  fill("tasks", tasks, drawTask);
  const latest = Math.max(0, ...[...questions, ...alerts].map((item) => item.number));
  if (latest > newest && navigator.userActivation?.hasBeenActive) {
    navigator.vibrate?.(200);
  }
  newest = latest;
}

/**
 * @param {number} number
 * @param {string} word
 * @returns {Promise<void>}
 */
async function answer(number, word) {
  isSending = true;
  enableButtons();
  let failure = "";
  try {
    const body = JSON.stringify({ number, answer: word });
    const response = await fetch("answer", { method: "POST", headers, body, signal: AbortSignal.timeout(SILENCE_MS) });
    failure = response.ok ? "" : (await response.text()) || "The answer was not taken.";
  } catch {
    failure = "The answer may not have arrived. If the question stays, answer it again.";
  }
  const outcome = part("outcome");
  outcome.hidden = false;
  outcome.className = failure ? "failed" : "";
  outcome.textContent = failure || `You answered “${spaced(word)}”.`;
  clearTimeout(outcomeTimer);
  outcomeTimer = setTimeout(() => (outcome.hidden = true), OUTCOME_MS);
  isSending = false;
  holdButtons();
}

/**
 * Waits for an inbox other than the version that was seen, and shows it.
 * @param {string} seen
 * @returns {Promise<string>} The version that is shown now.
 */
async function follow(seen) {
  waiting = new AbortController();
  const silence = setTimeout(() => waiting.abort(), SILENCE_MS);
  try {
    const response = await fetch(`inbox?${seen}`, { headers, signal: waiting.signal });
    if (response.status === FORBIDDEN) {
      show(EMPTY, 0);
      setConnection("refused");
      return "";
    }
    /** @type {{version: string, now: number, inbox: Inbox}} */
    const { version, now, inbox } = await response.json();
    show(inbox, now);
    setConnection("live");
    return version;
  } catch {
    // A wait that was cut is begun afresh at once. Only if that fails too is the node out of reach.
    if (seen === "") {
      setConnection("lost");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    return "";
  } finally {
    clearTimeout(silence);
  }
}

/** @returns {Promise<void>} */
async function keepFollowing() {
  let seen = "";
  while (part("refused").hidden) {
    seen = await follow(seen);
  }
}

// A phone that wakes may still hold a connection that died while it slept.
document.addEventListener("visibilitychange", () => document.hidden || waiting.abort());
addEventListener("offline", () => waiting.abort());
addEventListener("hashchange", () => location.reload());
await keepFollowing();
