"use strict";

// Stepping marks one row of the traces, its column of the timeline, and its instructions in the CFGs.
for (const stepper of document.querySelectorAll(".stepper")) {
  const section = stepper.closest("section");
  const rows = [...section.querySelectorAll(".traces tbody tr")];
  let current = -1;

  const show = (row) => {
    current = Math.max(0, Math.min(rows.length - 1, row));
    const cells = [...rows[current].querySelectorAll("[data-place]")];
    const places = cells.map((cell) => cell.dataset.place);
    for (const element of section.querySelectorAll("[data-row], svg [data-place]")) {
      const { row, place } = element.dataset;
      element.classList.toggle("current", row === String(current) || places.includes(place));
    }
    stepper.querySelector("output").textContent = `Step ${current + 1} of ${rows.length}`;
  };
  const moves = {
    first: () => show(0),
    previous: () => show(current - 1),
    next: () => show(current + 1),
    last: () => show(rows.length - 1),
  };

  section.addEventListener("click", ({ target }) => {
    const { move, row } = target.closest("[data-move], [data-row]")?.dataset ?? {};
    if (move) moves[move]();
    if (row) show(Number(row));
  });
  section.tabIndex = -1;
  section.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: moves.previous, ArrowRight: moves.next }[event.key];
    if (move && !event.altKey && !event.metaKey) {
      event.preventDefault();
      move();
    }
  });
  stepper.hidden = rows.length === 0;
}
document.querySelector(".stepper")?.closest("section").focus({ preventScroll: true });

for (const box of document.querySelectorAll(".filters input")) {
  box.addEventListener("change", () => {
    for (const row of document.querySelectorAll("[data-group]")) {
      if (row.dataset.group === box.value) row.hidden = !box.checked;
    }
  });
  box.closest(".filters").hidden = false;
}
