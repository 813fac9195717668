// The page. Whatever a user or a file supplies goes in as text, never as markup.

import { Source, indexer } from "./source.js";
import { WORDS } from "./words.js";

const JOBS = ["headline", "summarize", "keywords"];
const KINDS = ["focus", "require", "avoid"];
const $ = (id) => document.getElementById(id);
const source = new Source($("source"), $("mirror"));

let language = navigator.language.startsWith("zh") ? "zh" : "en";
let file = null; // its rows, until the text is edited
let answers = {}; // by job: a result, or {error, status}
let pending = new AbortController();
const guidance = new Map(); // a phrase, and its kind

const say = (name) => WORDS[language][name];
const complaint = (answer) => say(answer.status) ?? answer.error;
const chosenRow = () => file?.rows[$("rows").selectedIndex];
const currentText = () => chosenRow()?.text ?? $("text").value;

function element(tag, textContent, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent }, properties);
}

/** Drops the requests in flight. Returns the signal for the next ones. */
function startOver() {
  pending.abort();
  pending = new AbortController();
  $("problem").textContent = "";
  $("results").ariaBusy = false;
  return pending.signal;
}

async function post(path, body, signal) {
  const key = $("key").value.trim();
  const headers = key ? { authorization: `Bearer ${key}` } : {};
  try {
    const response = await fetch(path, { method: "POST", body, headers, signal });
    if (response.status === 401) {
      $("key-box").hidden = false;
      $("key").focus();
    }
    const answer = await response.json();
    return response.ok ? answer : { ...answer, status: response.status };
  } catch {
    return { error: say("unreachable"), status: "unreachable" };
  }
}

async function run() {
  const signal = startOver();
  if (chosenRow()?.error || !currentText().trim()) {
    $("problem").textContent = chosenRow()?.error ?? say("empty");
    return;
  }
  const row = chosenRow()?.row ?? { text: $("text").value };
  const steered = { ...row };
  for (const [phrase, kind] of guidance) steered[kind] = [steered[kind] ?? [], phrase].flat();
  // The keywords are not steered, so that the one just clicked stays where it is.
  const jobs = JOBS.filter((job) => job !== "keywords" || !answers.keywords?.output);
  $("results").ariaBusy = true;
  const replies = await Promise.all(
    jobs.map((job) => post(`v1/${job}`, JSON.stringify(job === "keywords" ? row : steered), signal)),
  );
  if (signal.aborted) return;
  jobs.forEach((job, n) => (answers[job] = replies[n]));
  $("results").ariaBusy = false;
  showAnswers(jobs);
}

async function openFile(chosen) {
  const signal = startOver();
  $("results").ariaBusy = true;
  const answer = await post(`v1/read?name=${encodeURIComponent(chosen.name)}`, chosen, signal);
  if (signal.aborted) return;
  $("results").ariaBusy = false;
  if (answer.error) {
    const named = say(answer.status) ? chosen.name + say("colon") : "";
    $("problem").textContent = named + complaint(answer);
    return;
  }
  const label = (row) => `${row.id}${say("colon")}${[...(row.text ?? row.error).slice(0, 60)].slice(0, 30).join("")}`;
  $("rows").replaceChildren(...answer.rows.map((row) => element("option", label(row))));
  if (answer.more) $("rows").append(element("option", say("more"), { disabled: true }));
  setFile({ ...answer, name: chosen.name });
  showDocument(chosenRow().text ?? "");
}

function setFile(opened) {
  file = opened;
  $("file-name").textContent = file?.name ?? "";
  $("rows").hidden = !file || $("rows").length < 2;
}

function showDocument(text) {
  $("text").value = text;
  $("source").scrollTop = 0;
  guidance.clear();
  clearAnswers();
  run();
}

function clearAnswers() {
  startOver();
  answers = {};
  showAnswers(JOBS);
}

function showAnswers(jobs) {
  const spans = [answers.headline, answers.summarize].flatMap((answer) => answer?.spans ?? []);
  const taken = spans.map((span) => ({ ...origin(span), taken: true }));
  source.show(currentText(), [...taken, ...(answers.keywords?.output ?? [])]);
  for (const job of jobs) {
    const { output, spans: own } = answers[job] ?? {};
    const parts = job === "keywords" ? output?.map(keywordButton) : output && pieces(output, own);
    $(job).replaceChildren(...(parts || []));
  }
  showNotes();
  showGuidance();
}

const origin = (span) => ({ start: span.source_start, end: span.source_end });

function pieces(output, spans) {
  const index = indexer(output);
  const parts = [];
  let done = 0;
  for (const span of spans) {
    const [start, end] = [index(span.start), index(span.end)];
    const piece = element("span", output.slice(start, end), { className: "piece", tabIndex: 0 });
    parts.push(output.slice(done, start), pointing(piece, origin(span)));
    done = end;
  }
  return [...parts, output.slice(done)];
}

function keywordButton(keyword) {
  const button = element("button", keyword.text, { type: "button" });
  button.addEventListener("click", () => {
    $("phrase").value = keyword.text;
    $("focus").focus();
  });
  return pointing(button, keyword);
}

/** The mouse, a finger or the keyboard on `target` lights `range` in the source. */
function pointing(target, range) {
  const point = (on) => {
    document.querySelector(".pointed")?.classList.remove("pointed");
    target.classList.toggle("pointed", on);
    return source.light(on ? range : null);
  };
  target.addEventListener("mouseenter", () => point(true));
  target.addEventListener("focus", () => {
    $("spoken").textContent = say("inSource") + say("colon") + point(true);
  });
  for (const leaving of ["mouseleave", "blur"]) {
    target.addEventListener(leaving, () => target.classList.contains("pointed") && point(false));
  }
  return target;
}

function showNotes() {
  for (const job of JOBS) {
    const answer = answers[job] ?? {};
    const notes = ["condensed", "cut", "fallback"].filter((flag) => answer[flag]).map(say);
    if (answer.unmet?.length) notes.push(say("unmet") + say("colon") + answer.unmet.join(", "));
    if (answer.output?.length === 0) notes.push(say("nothing"));
    $(`${job}-note`).textContent = answer.error ? complaint(answer) : notes.join(" ");
    $(`${job}-note`).classList.toggle("failed", Boolean(answer.error));
  }
}

function showGuidance() {
  const chips = Array.from(guidance, ([phrase, kind]) => {
    const label = say(kind) + say("colon") + phrase;
    const ariaLabel = `${say("remove")} ${label}`;
    const chip = element("button", `${label} ×`, { type: "button", className: kind, ariaLabel });
    chip.addEventListener("click", () => {
      $("focus").focus();
      steer(phrase, null);
    });
    return chip;
  });
  $("guidance").replaceChildren(...chips);
  for (const button of $("keywords").children) {
    for (const kind of KINDS) button.classList.toggle(kind, guidance.get(button.textContent) === kind);
  }
}

function steer(phrase, kind) {
  if (!phrase) return $("phrase").focus();
  if (kind) guidance.set(phrase, kind);
  else guidance.delete(phrase);
  showGuidance();
  run();
}

function showLanguage() {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const each of document.querySelectorAll("[data-word]")) each.textContent = say(each.dataset.word);
  Object.assign($("text"), { placeholder: say("paste"), ariaLabel: say("source") });
  $("phrase").placeholder = say("phrase");
  $("rows").ariaLabel = say("rows");
  showNotes();
  showGuidance();
}

const on = (id, event, handler) => $(id).addEventListener(event, handler);
on("input", "submit", (event) => {
  event.preventDefault();
  run();
});
on("text", "input", () => {
  setFile(null);
  clearAnswers();
});
on("text", "keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
on("phrase", "keydown", (event) => event.key === "Enter" && !event.isComposing && $("focus").click());
on("open", "click", () => $("file").click());
on("file", "change", () => {
  if ($("file").files[0]) openFile($("file").files[0]);
  $("file").value = ""; // so that the same file can be chosen again
});
on("rows", "change", () => showDocument(chosenRow().text ?? ""));
on("example", "click", () => {
  setFile(null);
  showDocument(say("sample"));
});
on("language", "click", () => {
  language = language === "zh" ? "en" : "zh";
  showLanguage();
});
for (const kind of KINDS) on(kind, "click", () => steer($("phrase").value.trim(), kind));
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") openFile(event.dataTransfer.files[0]);
  });
}
showLanguage();
clearAnswers();
