// Reads and marks the fields of a view. Text only ever enters the page as text.

/** A browser stalls on a field that holds megabytes. The views refuse far less, with a message. */
const MAX_PASTE = 200_000;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name The field's name or id
 * @returns {HTMLInputElement} For radio buttons, their group, whose value is the chosen one's
 */
export function field(form, name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/**
 * @param {string} tag
 * @param {(string | Node)[]} children
 * @returns {HTMLElement}
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Shows a message beside a field, or clears it.
 * @param {HTMLElement} input
 * @param {string} message
 */
export function complain(input, message) {
  input.ariaInvalid = String(message !== "");
  find(document, `#${input.getAttribute("aria-describedby")}`, HTMLElement).textContent = message;
}

/**
 * Calls the library on a field's text. Its refusal goes beside the field.
 * @template T
 * @param {HTMLElement} input
 * @param {() => T} call
 * @returns {T | undefined}
 */
export function attempt(input, call) {
  complain(input, "");
  try {
    return call();
  } catch (refusal) {
    if (typeof refusal !== "string") throw refusal;
    complain(input, refusal);
    return undefined;
  }
}

/**
 * Shows each slider's value, and those elements whose `data-NAME` lists the chosen radio button.
 * @param {HTMLFormElement} form
 */
export function showChoices(form) {
  for (const output of form.querySelectorAll("output")) {
    output.value = find(output.closest("label") ?? form, "input", HTMLInputElement).value;
  }
  const { name, value } = find(form, ":checked", HTMLInputElement);
  for (const part of form.querySelectorAll(`[data-${name}]`)) {
    part.toggleAttribute("hidden", !part.getAttribute(`data-${name}`)?.split(" ").includes(value));
  }
}

addEventListener("beforeinput", (event) => {
  if ((event.data?.length ?? 0) > MAX_PASTE && event.target instanceof HTMLElement) {
    event.preventDefault();
    complain(event.target, "that is too long for this page; the command takes more");
  }
});
