// What belongs to the browser's tab: the visitor's work, the address and the language.
// The work lies in sessionStorage, which no other tab can read and which goes with the tab.

const PHONE = "(max-width: 767px)"; // where Streamlit puts the list of pages into the sidebar
const STATE = "dtviz.state", LEFT = "dtviz.left", BLOB = "dtviz.blob.";
const REOPENED = 5 * 60_000; // a browser can reopen a closed tab, but not with the work after this
const IDLE = 45_000; // the server forgets no one sooner
const BUSY = "[data-test-script-state=running], [data-test-script-state=rerunRequested]";

const root = document.documentElement;
const tab = { visit: null, asked: null, heard: 0, search: window.location.search, unkept: false };

function stored(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null; // storage is switched off
  }
}

function keys() {
  try {
    return Object.keys(sessionStorage).filter((key) => key.startsWith("dtviz."));
  } catch {
    return [];
  }
}

function forgetIfReopened() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const left = Number(stored(LEFT));
  for (const key of keys()) {
    if (key === LEFT || (left && !isReload && Date.now() - left > REOPENED)) sessionStorage.removeItem(key);
  }
}

// Returns whether the server has the tab's work, or the tab has none.
function restore(data) {
  if (data.visit === tab.visit) return true;
  const saved = JSON.parse(stored(STATE) ?? "null");
  if (data.restored || !saved || saved.state === data.state) return (tab.visit = data.visit), true;
  if (tab.asked !== data.visit) {
    tab.asked = data.visit;
    const blobs = keys().filter((key) => key.startsWith(BLOB)).map((key) => [key.slice(BLOB.length), stored(key)]);
    // Another link has been opened in this tab: it comes first, and Undo leads back.
    const behind = !tab.visit && tab.search !== "" && tab.search !== saved.search;
    tab.send({ action: "restore", state: saved.state, blobs: Object.fromEntries(blobs), behind });
  }
  return false;
}

function keep(data) {
  try {
    for (const key of keys()) {
      if (key.startsWith(BLOB) && !data.needs.includes(key.slice(BLOB.length))) sessionStorage.removeItem(key);
    }
    sessionStorage.setItem(STATE, JSON.stringify({ state: data.state, search: window.location.search }));
    for (const [name, blob] of Object.entries(data.blobs)) sessionStorage.setItem(BLOB + name, blob);
    if (data.needs.some((name) => stored(BLOB + name) === null)) tab.send({ action: "resend" });
  } catch {
    if (data.needs.length) tab.send({ action: "no_room" });
  }
  tab.unkept = data.unkept;
}

function showAddress(query) {
  const address = new URL(window.location.href);
  address.search = query;
  if (address.href !== window.location.href) window.history.replaceState(window.history.state, "", address);
  // Inside a frame, the outer page has the address bar. This is how Streamlit tells it.
  const message = { stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: address.search };
  if (window.parent !== window) window.parent.postMessage(message, "*");
}

// The server may have forgotten this tab. Finding out now means that the next click is not lost.
function checkIn() {
  tab.heard = Date.now();
  tab.asked = null;
  tab.send({ action: "hello" });
}

// A click on a download may be what commits a typed setting, and must wait for the new tree.
function holdDownload(event) {
  const button = event.composedPath().find((element) => element.tagName === "BUTTON");
  const isDownload = event.target.closest?.("[data-testid=stDownloadButton], .st-key-png");
  if (!event.isTrusted || !button || !isDownload || !(tab.typed || document.querySelector(BUSY))) return;
  event.stopPropagation();
  event.preventDefault();
  const label = button.textContent;
  let busyAt = Date.now();
  const timer = setInterval(() => {
    if (document.querySelector(BUSY)) busyAt = Date.now();
    if (Date.now() - busyAt < 400) return;
    clearInterval(timer);
    tab.typed = false;
    const buttons = [...document.querySelectorAll("[data-testid=stDownloadButton] button")];
    (button.isConnected ? button : buttons.find((other) => other.textContent === label))?.click();
  }, 30);
}

function listen() {
  forgetIfReopened();
  window.addEventListener("beforeunload", (event) => tab.unkept && event.preventDefault());
  window.addEventListener("pagehide", () => stored(STATE) && sessionStorage.setItem(LEFT, Date.now()));
  window.addEventListener("pageshow", (event) => event.persisted && forgetIfReopened());
  for (const name of ["pointermove", "keydown", "focus"]) {
    window.addEventListener(name, () => Date.now() - tab.heard > IDLE && checkIn(), { passive: true });
  }
  window.addEventListener("input", () => (tab.typed = true), true);
  window.addEventListener("click", holdDownload, true);
  const app = document.querySelector("[data-testid=stApp]");
  new MutationObserver((changes) => {
    for (const { attributeName } of changes) {
      if (attributeName === "data-test-connection-state") {
        if (app.getAttribute(attributeName) === "CONNECTED") checkIn();
      } else {
        tab.heard = Date.now();
        tab.typed &&= document.activeElement?.matches("input, textarea");
      }
    }
  }).observe(app, { attributeFilter: ["data-test-connection-state", "data-test-script-state"] });
}

export default function ({ data, setTriggerValue }) {
  if (!tab.send) listen();
  if (!data.one_way) tab.send = (message) => setTriggerValue("message", message);
  tab.heard = Date.now();
  if (data.visit === tab.visit && data.selections < tab.selections) return;
  tab.selections = data.selections;
  const isOwn = restore(data);
  root.toggleAttribute("data-restoring", !isOwn);
  if (!isOwn) return;
  showAddress(data.query);
  keep(data);

  root.dataset.visit = data.visit;
  root.lang = data.language; // for screen readers, and the right forms of Chinese characters
  if (root.dataset.page !== data.page && window.matchMedia(PHONE).matches) {
    document.querySelector("[data-testid=stSidebarCollapseButton] [aria-expanded=true]")?.click();
  }
  root.dataset.page = data.page;
}
