// The screen. Names and advice are the user's text, so they only ever go in as textContent.
import { loadModels, rank } from "./models.js";
import { readPhoto } from "./photo.js";
import { TEXT } from "./text.js";

const NAME = "名称"; // the heading under which Chinese advice names its class
const $ = (id) => document.getElementById(id);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const percent = (share) => Math.min(99, Math.round(100 * share));

const settings = await (await fetch("app.json")).json();
let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
let shown = { message: "loading" }; // or a photo, its answer, and in time its lesions
let offline = settings.caches ? "notSaved" : "saved";
let queue = Promise.resolve(); // a model takes one photo at a time

const inLanguage = (entry) => entry[language] ?? Object.values(entry)[0] ?? {};
const nameOf = (each) => each.advice[language]?.[NAME] ?? each.name.replace(/_+/g, " ").trim();

function render() {
  const text = TEXT[language];
  document.documentElement.lang = language;
  $("language").textContent = text.other;
  for (const label of document.querySelectorAll("[data-text]")) label.textContent = text[label.dataset.text];
  const cropName = (crop) => text.crops[crop] ?? crop[0].toUpperCase() + crop.slice(1);
  for (const option of $("crop").options) option.text = option.value ? cropName(option.value) : text.anyCrop;
  $("crop").ariaLabel = text.anyCrop;
  $("offline").textContent = text[offline];

  const crop = $("crop").value;
  const { ranked = [], status = shown.message, other } = shown.answer ? rank(shown.answer, settings, crop) : {};
  const [best] = ranked;
  const isOk = status === "ok";
  const failed = ["unreadable", "broken", "damaged"].includes(status);
  document.body.dataset.state = isOk ? (best.healthy ? "healthy" : "diseased") : failed ? "error" : status;
  [$("headline").textContent, $("detail").textContent] = isOk
    ? [nameOf(best), text.confidence(percent(best.chance))]
    : other
      ? [text.otherCrop(cropName(other.crop), cropName(crop)), text.unsure[1]]
      : text[status];

  const candidates = ranked.slice(isOk ? 1 : 0, 3).filter((each) => each.chance >= 0.01);
  $("candidates").hidden = status === "unfamiliar" || !candidates.length;
  $("candidates-title").textContent = isOk ? text.also : text.perhaps;
  $("candidates").lastChild.replaceChildren(
    ...candidates.map((each) => {
      const row = element("li", nameOf(each));
      row.append(element("b", `${percent(each.chance)}%`));
      return row;
    }),
  );
  const advice = Object.entries(inLanguage(isOk ? best.advice : (settings.refusals[other ? "other crop" : status] ?? {})));
  $("advice").replaceChildren(
    ...advice
      .filter(([heading]) => heading !== NAME)
      .map(([heading, body]) => [heading, body.replaceAll("{class}", () => nameOf(other ?? best))])
      .flatMap(([heading, body]) => [element("dt", heading), element("dd", body)]),
  );
  renderLesions(text, best?.hasSeverity && status !== "unfamiliar");
}

function renderLesions(text, wanted) {
  const { photo, lesions } = shown;
  $("picture").hidden = !photo;
  $("lesions").hidden = !wanted || !lesions;
  const measured = lesions?.severity === null ? text.noLeaf : text.severity(lesions?.severity.toFixed(1));
  $("severity").textContent = wanted ? (lesions ? measured : text.measuring) : "";
}

function show(state) {
  shown = state;
  render();
}

const showFailure = (error) => show({ message: error?.message === "damaged" ? "damaged" : "broken" });

async function diagnose(file) {
  const { classify, measure } = await models;
  show({ message: "working" });
  const photo = await readPhoto(file, settings.side).catch(() => null);
  if (!photo) return show({ message: "unreadable" });
  const answer = await classify(photo);
  $("photo").replaceWith(Object.assign(photo, { id: "photo" }));
  show({ photo, answer });
  document.querySelector("main").scrollTop = 0;
  if (answer.status === "unfamiliar") return;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))); // the answer shows first
  const lesions = await measure(photo);
  const { width, height } = lesions.overlay;
  Object.assign($("lesions"), { width, height }).getContext("2d").putImageData(lesions.overlay, 0, 0);
  show({ photo, answer, lesions });
}

function offerCrops() {
  const crops = settings.classes.map((each) => each.crop);
  // A crop with one class would always get that answer.
  const choices = new Set(crops.filter((crop, index) => crop && crops.indexOf(crop) !== index));
  $("crop").append(...["", ...choices].map((value) => new Option("", value)));
  $("crop").hidden = new Set(crops.filter(Boolean)).size < 2 || !choices.size;
  $("crop").onchange = render;
}

function watchForUpdates() {
  const wasCached = Boolean(navigator.serviceWorker.controller);
  navigator.serviceWorker.oncontrollerchange = () => {
    if (wasCached && !shown.photo) location.reload(); // a new export; an answer on the screen is left there
  };
  navigator.serviceWorker.ready.then(() => {
    offline = "saved";
    render();
  });
}

document.title = $("name").textContent = settings.name;
$("language").onclick = () => {
  localStorage.setItem("language", (language = language === "en" ? "zh" : "en"));
  render();
};
for (const input of [$("camera"), $("gallery")]) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same photo can be chosen again
    if (file) queue = queue.then(() => diagnose(file)).catch(showFailure);
  };
}
offerCrops();
render();
const canCache = settings.caches && navigator.serviceWorker;
if (canCache) watchForUpdates();
const models = loadModels(settings);
await models.then(
  () => shown.message === "loading" && show({ message: "ready" }),
  showFailure,
);
// Only now, so that it finds the files in the browser's cache.
if (canCache) navigator.serviceWorker.register("worker.js", { updateViaCache: "none" });
