// Starts the page, and switches between the setup, a game and a review.

import { api } from "./api.js";
import { byId, el, fill, toast } from "./dom.js";
import { GameScreen } from "./game.js";
import { drawLegend } from "./hand.js";
import { listenToKeys } from "./keys.js";
import { ReviewScreen } from "./review.js";
import { prepareSetup, showSetup } from "./setup.js";
import { claim, recall, remember } from "./tab.js";
import { cardActions, ruleText, sentence } from "./words.js";

let screen = null;
let wish = null;

const page = {
  remember,
  again: () => deal(wish),
  review: (record) => openReview(record).catch((error) => toast(error.message)),
  save(record) {
    const href = URL.createObjectURL(new Blob([record], { type: "application/json" }));
    const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
    el("a", { href, download: `red7-${stamp}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
};

function switchTo(makeScreen) {
  screen?.close();
  byId("setup").close();
  screen = makeScreen();
}

function askForGame(error) {
  showSetup(wish, { error, cancellable: Boolean(screen) });
}

async function openGame(id) {
  const scene = await api.scene(id);
  remember({ id, wish, review: null });
  switchTo(() => new GameScreen(id, scene, page));
}

async function deal(wished) {
  wish = wished;
  try {
    const id = await api.newGame(wish);
    claim(id);
    await openGame(id);
  } catch (error) {
    askForGame(error.message);
  }
}

async function openReview(record) {
  const review = await api.review(record);
  remember({ review });
  switchTo(() => new ReviewScreen(review, page));
}

async function resume({ id, review, place }) {
  if (review) switchTo(() => new ReviewScreen(review, page, place));
  else if (id && (await claim(id))) await openGame(id);
  else askForGame();
}

function wireControls() {
  byId("show-setup").onclick = () => askForGame();
  byId("show-help").onclick = () => byId("help").showModal();
  byId("open-record").onclick = () => byId("record-file").click();
  byId("record-file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (file) await openReview(file).catch((error) => askForGame(`${file.name}: ${error.message}`));
    target.value = "";
  };
  byId("pace").value = recall().pace ?? byId("pace").value;
  byId("pace").onchange = ({ target }) => remember({ pace: target.value });
  byId("setup").oncancel = (event) => screen || event.preventDefault();
  for (const button of document.querySelectorAll("[data-close]")) {
    button.addEventListener("click", () => button.closest("dialog").close());
  }
  listenToKeys(() => screen);
}

async function start() {
  const setup = await api.setup();
  Object.assign(ruleText, setup.rule_text);
  Object.assign(cardActions, setup.card_actions);
  const entry = ([number, action]) => [el("dt", {}, number), el("dd", {}, sentence(action))];
  fill(byId("card-actions"), Object.entries(cardActions).map(entry));
  drawLegend();
  prepareSetup(setup.agents, deal);
  wireControls();

  const saved = recall();
  wish = saved.wish ?? setup.proposal;
  await resume(saved).catch(() => {
    wish = setup.proposal;
    askForGame("The server no longer has this tab's game.");
  });
}

start().catch((error) => toast(error.message));
