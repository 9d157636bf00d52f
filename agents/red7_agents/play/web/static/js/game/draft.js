// A move that is being built. It only looks up the choices that the server has judged.

const PLACES = ["palette", "canvas", "take"];
const fills = (choice, cards) => Object.keys(cards).every((p) => choice[p] === cards[p]);
const equals = (choice, cards) => PLACES.every((p) => choice[p] === (cards[p] ?? null));

export class Draft {
  /** A card that is picked up and has no place yet. */
  held = null;
  /** Cards by place, in the order in which they were put down. */
  cards = {};

  constructor(choices, phase) {
    this.choices = choices;
    this.phase = phase;
  }

  get started() {
    return Boolean(this.held) || Object.keys(this.cards).length > 0;
  }

  get choice() {
    if (!Object.keys(this.cards).length) return undefined;
    return this.choices.find((choice) => equals(choice, this.cards));
  }

  /** The place for a second card that would make this a legal move, if there is one. */
  get missing() {
    const whole = this.choices.find((choice) => choice.legal && fills(choice, this.cards));
    return whole && PLACES.find((place) => whole[place] && !this.cards[place]);
  }

  allows(move) {
    return this.choices.some((choice) => choice.legal && choice.move === move);
  }

  uses(card) {
    return this.choices.some((choice) => PLACES.some((place) => choice[place] === card));
  }

  canPlay(card) {
    return this.choices.some((choice) => choice.palette === card);
  }

  /** Whether the card would have its action on the palette. */
  acts(card) {
    return this.choices.some((choice) => choice.palette === card && choice.acts);
  }

  /** Whether discarding the card now would draw one. */
  draws(card) {
    return this.choices.some((c) => c.draws && equals(c, this.#with(card, "canvas")));
  }

  placeOf(card) {
    return PLACES.find((place) => this.cards[place] === card);
  }

  /** The cards if this one went there: it leaves any other place, and any card there goes back. */
  #with(card, place) {
    const staying = ([at, other]) => at !== place && other !== card;
    return { ...Object.fromEntries(Object.entries(this.cards).filter(staying)), [place]: card };
  }

  /** Whether the card could be tried in that place. */
  accepts(card, place) {
    const cards = this.#with(card, place);
    if (this.phase === "after five" && !cards.palette) return false;
    return this.choices.some((choice) => fills(choice, cards));
  }

  /** The free places where the card could be tried. */
  placesFor(card) {
    if (this.placeOf(card)) return [];
    return PLACES.filter((place) => !this.cards[place] && this.accepts(card, place));
  }

  /** "wins" as it is, "helps" with a second card, or "loses". */
  prospect(card, place) {
    const cards = this.#with(card, place);
    const legal = this.choices.filter((choice) => choice.legal && fills(choice, cards));
    if (legal.some((choice) => equals(choice, cards))) return "wins";
    return legal.length ? "helps" : "loses";
  }

  /** Take the card back, pick it up, or put it in the only place that it can go. */
  pick(card) {
    const wasHeld = this.held === card;
    this.held = null;
    if (this.placeOf(card)) delete this.cards[this.placeOf(card)];
    else if (!wasHeld) {
      if (this.#supplant(card)) return;
      if (!this.placesFor(card).length) this.undo();
      const places = this.placesFor(card);
      if (places.length === 1) this.put(card, places[0]);
      else this.held = card;
    }
  }

  /** A card that cannot mend a refused move, but wins alone, is played in place of that move. */
  #supplant(card) {
    const mends = this.placesFor(card).some((place) => this.prospect(card, place) !== "loses");
    if (!this.choice || this.choice.legal || mends) return false;
    const alone = [...Object.keys(this.cards), ...PLACES].map((place) => ({ [place]: card }));
    const wins = alone.find((cards) => this.choices.some((c) => c.legal && equals(c, cards)));
    this.cards = wins ?? this.cards;
    return Boolean(wins);
  }

  /** Put the held card where it does the most good, and on the palette rather than the canvas. */
  putBest() {
    const places = this.placesFor(this.held);
    const first = (prospect) => places.find((p) => this.prospect(this.held, p) === prospect);
    this.put(this.held, first("wins") ?? first("helps") ?? places[0]);
  }

  put(card, place) {
    if (!this.accepts(card, place)) return;
    this.cards = this.#with(card, place);
    this.held = null;
  }

  /** The end of a drag, over a place, the "hand", or nothing. */
  drop(card, place) {
    this.held = null;
    if (place === "hand") delete this.cards[this.placeOf(card)];
    else if (place) this.put(card, place);
  }

  /** Takes back the card that was touched last, and returns it. */
  undo() {
    const card = this.held ?? Object.values(this.cards).at(-1);
    this.held = null;
    delete this.cards[this.placeOf(card)];
    return card;
  }

  adopt(move) {
    const choice = this.choices.find((candidate) => candidate.move === move);
    this.held = null;
    this.cards = Object.fromEntries(PLACES.filter((p) => choice[p]).map((p) => [p, choice[p]]));
  }

  /** The table as it would be after this move. */
  preview(picture) {
    const { choice } = this;
    if (!choice) return picture;
    const staying = (cards) => cards.filter((card) => !this.placeOf(card));
    const seats = picture.seats.map((seat, index) => ({
      ...seat,
      hand: staying(seat.hand),
      palette: [...staying(seat.palette), ...(!index && choice.palette ? [choice.palette] : [])],
      group: choice.groups[index],
    }));
    return {
      ...picture,
      seats,
      rule: choice.rule,
      leaders: choice.leaders,
      tie: choice.tie,
      canvas_top: choice.canvas ?? picture.canvas_top,
      known_deck: choice.take ? [choice.take] : picture.known_deck,
      deck_size: picture.deck_size + (choice.take ? 1 : 0),
    };
  }
}
