// Each stop of the slider is a <template>, whose parts replace those of the same name in the page.
"use strict";
const slider = document.getElementById("beta");
const stops = document.querySelectorAll("template");

function show() {
  const stop = stops[slider.valueAsNumber].content;
  const part = (name) => stop.querySelector(`[data-part="${name}"]`);
  for (const place of document.querySelectorAll("[data-part]")) {
    place.replaceChildren(...part(place.dataset.part).cloneNode(true).childNodes);
  }
  slider.setAttribute("aria-valuetext", part("name").textContent);
}

slider.addEventListener("input", show);
document.getElementById("control").hidden = false;
show();
