"use strict";

const search = document.getElementById("search");
let dialect = null;
let opened = null;

function filterProfiles() {
  const words = search.value.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("#profiles tbody tr")];
  for (const row of rows) {
    const text = `${row.cells[0].textContent} ${row.cells[1].textContent} ${row.dataset.columns}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("matches").textContent = search.value ? `${shown} of ${rows.length} profiles match.` : "";
}

// What is unpacked was escaped on the server, like the rest of the page.
async function unpack(profile) {
  const packed = profile.dataset.packed;
  if (!packed) return;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  profile.innerHTML = await new Response(stream).text();
  delete profile.dataset.packed;
}

function showDialect(profile) {
  const select = profile.querySelector("select");
  if (!select) return;
  select.value = dialect ?? select.value;
  for (const part of profile.querySelectorAll("[data-dialect]")) part.hidden = part.dataset.dialect !== select.value;
}

async function followAddress() {
  const profile = document.querySelector(".single .profile") ?? document.getElementById(location.hash.slice(1));
  if (profile?.classList.contains("profile")) {
    opened = profile;
    await unpack(profile);
    showDialect(profile);
    profile.querySelector("h2").focus({ preventScroll: true });
  } else if (opened) {
    document.querySelector(`#profiles a[href="#${opened.id}"]`).focus();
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

search?.addEventListener("input", filterProfiles);
addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
addEventListener("change", ({ target }) => {
  if (!target.matches(".dialect")) return;
  dialect = target.value;
  showDialect(target.closest(".profile"));
});
followAddress();
