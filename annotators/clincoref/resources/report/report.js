"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const markAt = (element) => byId(element.closest(".mark:not(.filtered)")?.dataset.mark);

// A mention that crosses another's end is in several parts. The first has the id, and all have it in data-mark.
function choose(mark) {
  for (const old of all(".chosen, .related")) old.classList.remove("chosen", "related");
  for (const about of all("#details > :not([hidden])")) about.hidden = true;
  byId(`about-${mark?.id ?? "nothing"}`).hidden = false;
  if (!mark) return;
  for (const part of all(`[data-mark="${mark.id}"]`)) part.classList.add("chosen");
  for (const member of all(`[data-chain="${mark.dataset.chain}"]`)) member.classList.add("related");
  document.querySelector("li.related")?.scrollIntoView({ block: "nearest" });
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "nearest" });
}

function step(mark, by) {
  const members = all(`.mark[id][data-chain="${mark.dataset.chain}"]`);
  choose(members[members.indexOf(mark) + by] ?? mark);
}

function filter() {
  const kind = byId("kind").value;
  for (const element of all("[data-kind]")) {
    const out = kind !== "" && element.dataset.kind !== kind;
    if (element.matches(".mark")) element.classList.toggle("filtered", out);
    else element.hidden = out;
    if (element.matches(".mark[id]")) element.tabIndex = out ? -1 : 0;
  }
}

byId("kind")?.addEventListener("change", filter);

if (byId("text")) {
  byId("text").addEventListener("click", (event) => choose(markAt(event.target)));
  document.querySelector("aside").addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    choose(byId(link.hash.slice(1)));
  });
  document.addEventListener("keydown", (event) => {
    const mark = markAt(event.target);
    const by = { Enter: 0, " ": 0, ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Escape") choose(null);
    else if (mark && by !== undefined && !event.altKey && !event.metaKey) {
      event.preventDefault();
      step(mark, by);
    }
  });
  const followLink = () => choose(all(".mark[id]").find((mark) => `#${mark.id}` === location.hash));
  addEventListener("hashchange", followLink);
  followLink();
}
