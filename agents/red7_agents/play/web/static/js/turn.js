// One step of the person's move: building it, asking the coach, and sending it.

import { drawBoard } from "./board.js";
import { byId, focusFirst, keepingFocus, toast } from "./dom.js";
import { Draft } from "./draft.js";
import { guidance } from "./guidance.js";
import { drawPrompt } from "./prompt.js";

const NEXT_STEPS = ["#confirm:enabled", ".place.wins", ".place.helps", "#hand button:not(.idle)"];

export class Turn {
  hint = null;
  finished = false;

  constructor(scene, send, fetchHint) {
    this.scene = scene;
    this.send = send;
    this.fetchHint = fetchHint;
    this.draft = new Draft(scene.choices, scene.picture.phase);
  }

  draw() {
    const { scene, draft, pick, put } = this;
    keepingFocus(() => {
      drawBoard(draft.preview(scene.picture), scene, { draft, pick, put });
      drawPrompt(guidance(this));
    });
  }

  /** Redraws, and moves the focus to what Enter should do next. */
  change(edit) {
    edit(this.draft);
    this.draw();
    if (this.draft.started) focusFirst(...NEXT_STEPS);
  }

  pick = (card) => this.change((draft) => draft.pick(card));

  undo = () => {
    const card = this.draft.undo();
    this.draw();
    focusFirst(`#card-${card}`);
  };

  put = (place, card = this.draft.held) => this.change((draft) => draft.put(card, place));

  adopt = (move) => {
    if (["fold", "end turn"].includes(move)) this.play(move);
    else this.change((draft) => draft.adopt(move));
  };

  play = (move) => {
    const couldStay = this.scene.choices.some((choice) => choice.legal && choice.move !== "fold");
    if (move === "fold" && couldStay) {
      byId("confirm-fold").onclick = () => this.send(move);
      byId("fold").showModal();
    } else this.send(move);
  };

  askCoach = async () => {
    this.hint = "pending";
    this.draw();
    try {
      this.hint = await this.fetchHint();
    } catch (error) {
      this.hint = null;
      if (!this.finished) toast(error.message);
    }
    if (this.finished) return;
    this.draw();
    focusFirst("#suggestion-0");
  };

  /** P and C also work on the card that has the focus, without picking it up first. */
  onKey(key) {
    const place = { p: "palette", c: "canvas" }[key];
    const card = document.activeElement?.dataset.card;
    if (place && card) this.put(place, card);
    else if (key === "backspace") this.undo();
    else return false;
    return true;
  }
}
