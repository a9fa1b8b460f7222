"use strict";

const search = document.getElementById("search");
const pageTitle = document.title;
// The search and the dialect are kept in the address, so that they outlast a reload and travel with a link.
const query = new URLSearchParams(location.search);
const view = { search: query.get("search") ?? "", dialect: query.get("dialect") ?? "" };
const NAMES_SHOWN = 5;
let opened = null;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const searchWords = () => view.search.toLowerCase().split(/\s+/).filter(Boolean);
const hasAny = (text, words) => words.some((word) => text.toLowerCase().includes(word));

function keepInAddress() {
  const address = new URL(location);
  for (const [key, value] of Object.entries(view)) {
    if (value) address.searchParams.set(key, value);
    else address.searchParams.delete(key);
  }
  try {
    history.replaceState(null, "", address);
  } catch {
    // Some viewers keep a page from changing its address.
  }
}

function nameMatches(cell, names) {
  if (!names.length) return;
  const note = Object.assign(document.createElement("small"), { className: "found" });
  for (const name of names.slice(0, NAMES_SHOWN)) note.append(Object.assign(document.createElement("mark"), { textContent: name }), " ");
  if (names.length > NAMES_SHOWN) note.append(`and ${names.length - NAMES_SHOWN} more`);
  cell.append(note);
}

function filterProfiles() {
  if (!search) return;
  if (search.value !== view.search) search.value = view.search;
  const [words, rows, shown] = [searchWords(), all("#profiles tbody tr"), new Set()];
  for (const note of all("#profiles .found")) note.remove();
  for (const row of rows) {
    const names = document.getElementById(`profile-${row.dataset.id}`)?.dataset.names ?? "";
    const text = `${row.cells[0].textContent} ${row.cells[1].textContent} ${names}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    if (row.hidden) continue;
    shown.add(row.dataset.id);
    if (words.length) nameMatches(row.cells[0], names.split("\n").filter((name) => hasAny(name, words)));
  }
  for (const matter of all("#overview .matters li")) matter.hidden = !shown.has(matter.dataset.id);
  for (const section of all("#recent, #older")) section.hidden = !section.querySelector("li:not([hidden])");
  document.getElementById("matches").textContent = words.length ? `${shown.size} of ${rows.length} profiles match.` : "";
}

function markMatches(profile) {
  const words = searchWords();
  for (const note of all(".found", profile)) note.remove();
  for (const name of all(".name", profile)) {
    const isOwn = hasAny(name.textContent, words);
    name.classList.toggle("match", isOwn);
    if (!isOwn) nameMatches(name.parentElement, (name.dataset.fields?.split("\n") ?? []).filter((field) => hasAny(field, words)));
  }
}

// A pack holds the pieces of several profiles by turns. They were escaped on the server, like the rest of the page.
async function unpack(profile) {
  const pack = document.getElementById(`pack-${profile.dataset.pack}`);
  if (!pack || profile.querySelector("h2")) return;
  const bytes = Uint8Array.from(atob(pack.content.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const pieces = (await new Response(stream).text()).split("\0");
  const members = all(`[data-pack="${profile.dataset.pack}"]`);
  const turn = members.indexOf(profile);
  profile.innerHTML = pieces.filter((_, index) => index % members.length === turn).join("");
}

function showDialect(profile) {
  const select = profile.querySelector("select");
  if (!select) return;
  select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.value === view.dialect));
  for (const part of all("[data-dialect]", profile)) part.hidden = part.dataset.dialect !== select.value;
}

async function followAddress() {
  const [place, last] = [location.hash.slice(1), opened];
  const id = place.match(/^profile-\d+/)?.[0];
  const profile = document.querySelector(".single .profile") ?? (id && document.getElementById(id));
  document.getElementById("missing").hidden = !id || profile?.id === id;
  last?.classList.remove("open");
  profile?.classList.add("open");
  opened = profile;
  keepInAddress();
  filterProfiles();
  if (!profile) {
    document.title = pageTitle;
    if (id) scrollTo(0, 0);
    else if (last) document.querySelector(`#profiles a[href="#${last.id}"]`).focus();
    return;
  }
  await unpack(profile);
  if (opened !== profile) return;
  showDialect(profile);
  markMatches(profile);
  document.title = `${profile.querySelector("h2").textContent} \u2013 ${pageTitle}`;
  if (last !== profile) profile.querySelector("h2").focus({ preventScroll: true });
  const part = place !== id && document.getElementById(place);
  for (const before of all(".sought")) before.classList.remove("sought");
  if (part) {
    part.classList.add("sought");
    part.scrollIntoView();
  } else if (last !== profile) {
    profile.querySelector(".match, .found")?.scrollIntoView({ block: "nearest" });
  }
}

async function copy(button) {
  const statements = button.closest(".script").querySelector("pre");
  try {
    await navigator.clipboard.writeText(statements.textContent);
    button.textContent = "Copied";
  } catch {
    // Some viewers keep the clipboard from a page.
    getSelection().selectAllChildren(statements);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

search?.addEventListener("input", () => {
  view.search = search.value;
  keepInAddress();
  filterProfiles();
});
addEventListener("hashchange", followAddress);
addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
addEventListener("change", ({ target }) => {
  if (!target.matches(".dialect")) return;
  view.dialect = target.value;
  keepInAddress();
  showDialect(target.closest(".profile"));
});
followAddress();
