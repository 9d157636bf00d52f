// One player's chance to win, through the game.

import { el } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [300, 150, 36, 11];

/** A costly move shows as a drop, from the best move's chance to that of the one played. */
function course({ frames, winners }, seat) {
  const points = frames.flatMap(({ verdict }, step) =>
    verdict?.seat === seat
      ? [
          [step, verdict.best[0].percent],
          [step, verdict.played.percent],
        ]
      : [],
  );
  if (!winners.length) return points;
  return [...points, [frames.length - 1, winners.includes(seat) ? 100 / winners.length : 0]];
}

export function chart(review, seat, currentStep, goTo) {
  const stride = (WIDTH - LEFT - MARGIN) / Math.max(1, review.frames.length - 1);
  const x = (step) => LEFT + step * stride;
  const y = (percent) => HEIGHT - MARGIN - (percent / 100) * (HEIGHT - 2 * MARGIN);
  const upright = (step, style) =>
    el("line", { class: style, x1: x(step), x2: x(step), y1: y(0), y2: y(100) });

  const grid = [0, 50, 100].map((percent) => [
    el("line", { class: "grid", x1: LEFT, x2: WIDTH - MARGIN, y1: y(percent), y2: y(percent) }),
    el("text", { class: "axis", x: LEFT - 6, y: y(percent) }, `${percent}%`),
  ]);
  const roundEnds = review.frames.map(({ result }, step) => result && upright(step, "grid"));
  const points = course(review, seat);
  const line = points.map(([step, percent]) => `${x(step)},${y(percent)}`).join(" ");
  const floor = (index) => `${x(points.at(index)[0])},${y(0)}`;
  const marks = review.costliest[seat].map((step, rank) => {
    const { best, played } = review.frames[step].verdict;
    const [cx, cy] = [x(step), y(played.percent)];
    return el(
      "g",
      { class: "mark" },
      el("line", { x1: cx, x2: cx, y1: y(best[0].percent), y2: cy }),
      el("circle", { cx, cy, r: 8 }),
      el("text", { x: cx, y: cy }, rank + 1),
    );
  });

  const onClick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    goTo(Math.round((((event.clientX - box.left) / box.width) * WIDTH - LEFT) / stride));
  };
  const label = `The chance to win of ${review.names[seat]}, move by move`;
  return el(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, onClick },
    grid,
    roundEnds,
    points.length > 0 &&
      el("polygon", { class: "area", points: `${floor(0)} ${line} ${floor(-1)}` }),
    el("polyline", { class: "course", points: line }),
    upright(currentStep, "cursor"),
    marks,
  );
}
