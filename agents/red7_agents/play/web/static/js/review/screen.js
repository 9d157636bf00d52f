// Steps through a game: with all hands open, if there is a record of it.

import { withChips } from "../cards.js";
import { button, el, segments } from "../dom.js";
import { deal, here, saveRecord } from "../navigation.js";
import { change, state } from "../state.js";
import { tableView } from "../table/board.js";
import { logLine, logPanel } from "../table/sidebar.js";
import { gameName, isPerson, settingOf, whoWins, whyItEnded } from "../words.js";
import { chart } from "./chart.js";

const withChance = ({ move, percent }) => [withChips(move), ` (${percent}%)`];

function goTo(screen, step) {
  change(screen, { step: Math.max(0, Math.min(step, screen.review.frames.length - 1)) });
}

export function reviewKey(screen, key) {
  const { step } = screen;
  const steps = { arrowleft: step - 1, arrowright: step + 1, home: 0, end: Infinity };
  if (Object.hasOwn(steps, key)) goTo(screen, steps[key]);
  return Object.hasOwn(steps, key);
}

export function reviewView(screen) {
  const { review, step } = screen;
  const frame = review.frames[step];
  const { picture, verdict } = frame;
  const marked = verdict?.played.move.match(/[A-Z][1-7]/g) ?? [];
  const words = verdict ? judgement(review, verdict) : ending(screen, frame);
  const message = {
    ...words,
    fromSidebar: costliestInBrief(screen),
    actions: controls(screen, frame),
  };
  const log = logPanel(review.log.slice(0, frame.log_length), picture, review.rules);
  return {
    main: tableView(picture, review.rules, message, [chances(screen), log], { marked }),
    setting: settingOf(review, picture),
    status: "review",
    step,
  };
}

const agentCalled = (name) =>
  [name, name.replace(/ [A-D]$/, "")].find((label) => state.setup.agents.includes(label));

/** The record's setting for the person in this seat, with its own agents where they are on offer. */
function wishFor({ names, variant, rules }, seat) {
  const rivals = [...names.slice(seat + 1), ...names.slice(0, seat)];
  const opponents = rivals.map((name) => agentCalled(name) ?? "pretrained");
  return { variant, target: rules.target, watch: null, opponents };
}

function controls(screen, { moves, result, picture }) {
  const { review, step, seat } = screen;
  const last = review.frames.length - 1;
  const stepper = (id, label, to, style) =>
    button(id, label, () => goTo(screen, to), { style, disabled: to < 0 || to > last });
  const playOn = () => deal(wishFor(review, seat), { record: review.record, moves, seat }, here());
  const name = review.names[seat];
  const label = isPerson(name) ? "Play on from here" : `Play on as ${name}`;
  const disabled = state.busy || result || picture.seats[seat].out;
  return [
    review.record && button("play-on", label, playOn, { disabled }),
    stepper("previous", "← Back", step - 1),
    stepper("next", "Next →", step + 1, "primary"),
  ];
}

function judgement({ names }, { seat, played, best: [best], forced, gave_up, cost, costly }) {
  const title = [`${names[seat]} chose `, withChance(played)];
  if (forced) return { title, detail: "It was the only move." };
  if (played.move === best.move)
    return { title, prospect: "wins", detail: "The coach's choice too." };
  const why = el(
    "p",
    {},
    isPerson(names[seat]) ? "With " : `The coach to ${names[seat]}, on `,
    withChips(best.move),
    ": ",
    withChips(best.why),
  );
  if (!costly && !gave_up) {
    const detail = ["About as good as the coach's ", withChance(best), ".", why];
    return { title, prospect: "wins", detail };
  }
  const loss = costly ? `This move cost ${cost} points of chance.` : "Folding gave the game up.";
  return { title, prospect: "loses", detail: ["Better: ", withChance(best), `. ${loss}`, why] };
}

function ending({ review, step }, { picture, log_length, result }) {
  const { names, winners, rules, frames, log } = review;
  const detail = result && whyItEnded(names, result);
  if (step < frames.length - 1) return { title: logLine(log[log_length - 1], picture), detail };
  if (!winners.length) return { title: "The record ends here, with the game unfinished" };
  return { title: whoWins(names, winners, gameName(rules)), detail };
}

function chances(screen) {
  const { review, seat, step } = screen;
  const slider = {
    id: "review-step",
    type: "range",
    max: review.frames.length - 1,
    value: step,
    "aria-label": "Step of the game",
    onInput: (event) => goTo(screen, Number(event.target.value)),
  };
  const quiet = { style: "quiet", disabled: state.busy };
  const again = { ...wishFor(review, 0), watch: agentCalled(review.names[0]) ?? null };
  const seats = review.names.map((name, index) => [index, name]);
  return el(
    "section",
    { key: "review", id: "review", class: "panel" },
    el("h2", {}, "Chance to win"),
    review.record &&
      segments("review-seat", "Player to review", seats, seat, (seat) => change(screen, { seat })),
    el(
      "div",
      { id: "chart" },
      chart(review, seat, step, (to) => goTo(screen, to)),
    ),
    el("input", slider),
    el("div", { id: "costliest" }, costliest(screen)),
    review.record &&
      el(
        "footer",
        {},
        button("save", "Save", () => saveRecord(review.record), quiet),
        button("review-again", "Play again", () => deal(again), quiet),
      ),
  );
}

function costliestInBrief(screen) {
  const { costliest, frames } = screen.review;
  const buttons = costliest[screen.seat].map((step, rank) =>
    button(`near-costly-${rank}`, `−${frames[step].verdict.cost}`, () => goTo(screen, step), {
      "aria-pressed": step === screen.step,
    }),
  );
  const label = buttons.length ? "Costliest moves" : "No costly move";
  return el("div", { class: "segments" }, el("span", { class: "label" }, label), buttons);
}

function costliest(screen) {
  const steps = screen.review.costliest[screen.seat];
  if (!steps.length) return el("p", { class: "footnote" }, "The coach found no costly move.");
  const rows = steps.map((step, rank) => {
    const { played, cost } = screen.review.frames[step].verdict;
    const label = [
      el("span", { class: "rank" }, rank + 1),
      el("span", {}, withChips(played.move)),
      el("b", {}, `−${cost}`),
    ];
    return button(`costly-${rank}`, label, () => {
      goTo(screen, step);
      scrollTo(0, 0);
    });
  });
  return [el("p", { class: "label" }, "Costliest moves"), rows];
}
