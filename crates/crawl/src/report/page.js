"use strict";
// Only one page of rows is ever in the document, which keeps a long table quick.
const PAGE_SIZE = 100;

/** @typedef {[name: string, description: string, domain: string, proof: string, state: string, findings: string, command: string]} Skill */

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);
/** @type {Skill[]} */
const skills = JSON.parse(byId("skills").textContent);
/** @type {string[]} */
const texts = skills.map((skill) => skill.slice(0, 6).join("\n").toLowerCase());
/** @type {Skill[]} */
let matches = skills;
/** @type {number} */
let start = 0;

/** @type {(parent: Element, tag: string, text: string) => HTMLElement} */
function add(parent, tag, text) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** @type {(skill: Skill) => HTMLElement} */
function row([name, description, domain, proof, state, findings, command]) {
  const line = document.createElement("tr");
  add(add(line, "td", name), "small", findings).className = "findings";
  add(add(line, "td", description), "code", command);
  add(line, "td", domain);
  add(add(line, "td", proof), "small", state).className = state;
  return line;
}

/** @type {(first: number) => void} */
function show(first) {
  start = first;
  const end = Math.min(start + PAGE_SIZE, matches.length);
  const [from, to, all] = [start + 1, end, matches.length].map((count) => count.toLocaleString("en"));
  byId("rows").replaceChildren(...matches.slice(start, end).map(row));
  byId("count").textContent = matches.length ? `${from}–${to} of ${all}` : "No skills";
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === matches.length;
}

/** @type {() => void} */
function search() {
  /** @type {string[]} */
  const words = byId("query").value.toLowerCase().split(/\s+/).filter(Boolean);
  matches = skills.filter((_, index) => words.every((word) => texts[index].includes(word)));
  show(0);
}

byId("query").addEventListener("input", search);
byId("previous").addEventListener("click", () => show(start - PAGE_SIZE));
byId("next").addEventListener("click", () => show(start + PAGE_SIZE));
search();
