// Steps through a saved game with all hands open.

import { drawBoard } from "./board.js";
import { withChips } from "./cards.js";
import { chart } from "./chart.js";
import { button, byId, el, fill, keepingFocus } from "./dom.js";
import { drawPrompt } from "./prompt.js";
import { drawLog, logLine } from "./sidebar.js";
import { gameName, whoWins } from "./words.js";

const withChance = ({ move, percent }) => [withChips(move), ` (${percent}%)`];

export class ReviewScreen {
  constructor(review, page, { seat = 0, step = 0 } = {}) {
    Object.assign(this, { review, page, seat });
    document.body.dataset.status = "review";
    byId("review").hidden = false;
    const picker = byId("review-seat");
    fill(
      picker,
      review.names.map((name, index) => new Option(name, index)),
    ).value = seat;
    picker.onchange = () => {
      this.seat = Number(picker.value);
      this.goTo(this.step);
    };
    byId("review-step").max = review.frames.length - 1;
    byId("review-step").oninput = (event) => this.goTo(Number(event.target.value));
    this.goTo(step);
  }

  close() {
    byId("review").hidden = true;
  }

  onKey(key) {
    const steps = { arrowleft: this.step - 1, arrowright: this.step + 1, home: 0, end: Infinity };
    if (key in steps) this.goTo(steps[key]);
    return key in steps;
  }

  goTo = (step) => {
    const { review, seat } = this;
    this.step = Math.max(0, Math.min(step, review.frames.length - 1));
    this.page.remember({ place: { seat, step: this.step } });
    const frame = review.frames[this.step];
    const marked = frame.verdict?.played.move.match(/[A-Z][1-7]/g) ?? [];
    byId("review-step").value = this.step;
    keepingFocus(() => {
      drawBoard(frame.picture, review, { marked });
      drawPrompt({
        ...(frame.verdict ? this.verdict(frame) : this.ending(frame)),
        actions: this.controls(),
      });
      fill(byId("chart"), chart(review, seat, this.step, this.goTo));
      fill(byId("costliest"), this.costliest());
      drawLog(review.log.slice(0, frame.log_length), frame.picture, review.rules);
    });
  };

  controls() {
    const last = this.review.frames.length - 1;
    const step = (label, id, to, style) =>
      button(label, () => this.goTo(to), { id, style, disabled: to < 0 || to > last });
    return [
      button("Save", () => this.page.save(this.review.record), { id: "save", style: "quiet" }),
      button("Play again", this.page.again, { id: "leave-review", style: "quiet" }),
      step("← Back", "previous", this.step - 1),
      step("Next →", "next", this.step + 1, "primary"),
    ];
  }

  verdict({ verdict: { seat, played, best, forced, cost, costly } }) {
    const title = [`${this.review.names[seat]} chose `, withChance(played)];
    if (forced) return { title, detail: "It was the only move." };
    if (played.move === best[0].move)
      return { title, prospect: "wins", detail: "The coach's choice too." };
    if (!costly) {
      return {
        title,
        prospect: "wins",
        detail: ["About as good as the coach's ", withChance(best[0]), "."],
      };
    }
    const detail = ["Better: ", withChance(best[0]), `. This move cost ${cost} points of chance.`];
    return { title, prospect: "loses", detail };
  }

  ending({ picture, log_length }) {
    const { names, winners, rules, frames, log } = this.review;
    if (this.step < frames.length - 1) return { title: logLine(log[log_length - 1], picture) };
    if (!winners.length) return { title: "The record ends here, with the game unfinished" };
    return { title: whoWins(names, winners, gameName(rules)) };
  }

  costliest() {
    const steps = this.review.costliest[this.seat];
    if (!steps.length) return el("p", { class: "footnote" }, "The coach found no costly move.");
    const rows = steps.map((step, rank) => {
      const { played, cost } = this.review.frames[step].verdict;
      const label = [
        el("span", { class: "rank" }, rank + 1),
        el("span", {}, withChips(played.move)),
        el("b", {}, `−${cost}`),
      ];
      return button(label, () => this.goTo(step), { id: `costly-${rank}` });
    });
    return [el("p", { class: "label" }, "Costliest moves"), rows];
  }
}
