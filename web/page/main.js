// Loads the library, and shows the view that the address names.

import { readAddress, writeAddress } from "./address.js";
import init from "./curvefold.js";
import { Curves } from "./curves.js";
import { find, showChoices } from "./form.js";
import { Problems } from "./problems.js";
import { Ranges } from "./ranges.js";

await init();

const views = Object.entries({ curves: Curves, ranges: Ranges, problems: Problems }).map(
  ([name, View]) => {
    const form = find(document, `#${name}`, HTMLFormElement);
    const link = find(document, `nav [href="#view=${name}"]`, HTMLAnchorElement);
    const save = () => writeAddress(form, link);
    const view = new View(form, save);
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => {
      showChoices(form);
      save();
    });
    return { form, link, view, save };
  },
);

function navigate() {
  const address = new URLSearchParams(location.hash.slice(1));
  const shown = views.find(({ form }) => form.id === address.get("view")) ?? views[0];
  for (const { form, link } of views) {
    form.hidden = form !== shown.form;
    link.ariaCurrent = form.hidden ? null : "page";
  }
  readAddress(shown.form, address);
  showChoices(shown.form);
  shown.view.load(address);
  shown.save();
}

find(document, "#loading", HTMLElement).remove();
addEventListener("hashchange", navigate);
navigate();
