// Keeps a view's form in the address, after the #, which is never sent to the server.

/** Safari refuses a page that changes its address too often. */
const DELAY_MS = 350;
/** Above the longest input that a view takes, and below the longest address that browsers do. */
const MAX_VALUE = 100_001;

let timer = 0;
/** @type {HTMLAnchorElement | undefined} The link whose address is yet to be shown. */
let pending;

/**
 * Gives each field its value in the address, or else its default.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} address
 */
export function readAddress(form, address) {
  pending = undefined;
  form.reset();
  for (const field of form.elements) {
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) continue;
    const value = address.get(field.name)?.slice(0, MAX_VALUE);
    if (field instanceof HTMLInputElement && field.type === "radio") {
      if (field.value === value?.toLowerCase()) field.checked = true;
    } else if (value !== undefined || field.type === "hidden") {
      // A reset leaves hidden fields as they are.
      field.value = value ?? "";
    }
  }
}

/**
 * The view's link gets the address too, so that it leads back to this state.
 * @param {HTMLFormElement} form
 * @param {HTMLAnchorElement} link
 */
export function writeAddress(form, link) {
  const address = new URLSearchParams({ view: form.id });
  for (const [name, value] of new FormData(form)) {
    if (value !== "" || name === "input") address.set(name, String(value).slice(0, MAX_VALUE));
  }
  link.hash = String(address);
  if (form.hidden) return;
  pending = link;
  timer ||= setTimeout(flush, DELAY_MS);
}

function flush() {
  clearTimeout(timer);
  timer = 0;
  if (pending) history.replaceState(null, "", pending.hash);
  pending = undefined;
}

// Before a link is followed, so that Back leads to the last edit.
addEventListener("click", (event) => event.target instanceof HTMLAnchorElement && flush(), true);
