// A live game: shows each scene, and lets the agents move at a pace that can be followed.

import { api } from "./api.js";
import { drawBoard } from "./board.js";
import { button, byId, keepingFocus, toast } from "./dom.js";
import { drawPrompt } from "./prompt.js";
import { drawLog, logLine } from "./sidebar.js";
import { headline, showSummary } from "./summary.js";
import { Turn } from "./turn.js";

const pace = () => Number(byId("pace").value);

export class GameScreen {
  paused = false;
  skipping = false;

  /** `page` can start another game, and review or save a record. */
  constructor(id, scene, page) {
    this.id = id;
    this.page = page;
    this.show(scene);
  }

  close() {
    this.closed = true;
    this.leaveScene();
  }

  onKey(key) {
    return this.turn?.onKey(key);
  }

  leaveScene() {
    clearTimeout(this.timer);
    if (this.turn) this.turn.finished = true;
    this.turn = null;
    byId("summary").close();
  }

  show(scene) {
    this.leaveScene();
    this.scene = scene;
    Object.assign(document.body.dataset, { status: scene.status, step: scene.step });
    if (scene.status === "your move") {
      const send = (move) => this.request(() => api.move(this.id, scene.step, move));
      this.turn = new Turn(scene, send, () => api.hint(this.id, scene.step));
      this.turn.draw();
    } else {
      drawBoard(scene.picture, scene);
      keepingFocus(() => (scene.status === "waiting" ? this.wait() : this.conclude()));
    }
    drawLog(scene.log, scene.picture, scene.rules);
  }

  async request(call) {
    if (this.busy) return;
    this.busy = true;
    try {
      const scene = await call().catch((error) => {
        if (error.status !== 409) throw error;
        return api.scene(this.id); // the game had moved on, so catch up with it
      });
      if (!this.closed) this.show(scene);
    } catch (error) {
      if (!this.closed) this.stall(error);
    } finally {
      this.busy = false;
    }
  }

  stall(error) {
    this.leaveScene();
    drawBoard(this.scene.picture, this.scene);
    const retry = () => this.request(() => api.scene(this.id));
    const [label, click] =
      error.status === 404 ? ["New game", this.page.again] : ["Try again", retry];
    const actions = button(label, click, { style: "primary" });
    drawPrompt({ title: error.message, prospect: "loses", actions });
  }

  advance = () => this.request(() => api.advance(this.id, this.scene.step));

  wait() {
    const { picture, log, watching } = this.scene;
    const toggle = (flag) => () => {
      this[flag] = !this[flag];
      this.show(this.scene);
    };
    const last = log.at(-1);
    const out = !watching && picture.seats[0].out;
    const mover = picture.seats[picture.to_move].name;
    drawPrompt({
      title: last?.round === picture.round ? logLine(last, picture) : "The cards are dealt",
      detail: [out && "You are out of this round. ", `${mover} is to move…`],
      actions: [
        this.paused && button("Next move", this.advance, { id: "next-move" }),
        watching && button(this.paused ? "Resume" : "Pause", toggle("paused"), { id: "pause" }),
        (out || watching) &&
          !this.paused &&
          button("Skip ahead", toggle("skipping"), { id: "skip", disabled: this.skipping }),
      ],
    });
    if (!this.paused) this.timer = setTimeout(this.advance, this.skipping ? 0 : pace());
  }

  conclude() {
    const { scene, page } = this;
    this.skipping = false;
    const withRecord = (use) => async (event) => {
      const pressed = event.currentTarget;
      pressed.disabled = true;
      await api.record(this.id).then(use, (error) => toast(error.message));
      pressed.disabled = false;
    };
    const actions = () =>
      scene.status === "round over"
        ? [button("Next round", this.advance, { style: "primary" })]
        : [
            button("Save", withRecord(page.save), { style: "quiet" }),
            button("Review", withRecord(page.review)),
            button("Play again", page.again, { style: "primary" }),
          ];
    drawPrompt({ title: headline(scene), actions: actions() });
    this.timer = setTimeout(() => showSummary(scene, actions()), pace() / 2);
  }
}
