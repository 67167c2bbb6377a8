// The page that most tests of the controls use.

import { MS } from "./look.js";
import { Recording } from "./recording.js";

export const [RED, GREEN, BLUE] = ["d34538", "395930", "6048c2"];

/** 100 ms: a red call with a task and a green child call, then a blue call. */
function twoCalls() {
  const recording = new Recording("two-calls");
  const [main, left, right] = ["main", "left", "right"].map((name, index) =>
    recording.thread(7, 7 + index, name),
  );
  /** @param {string} name @param {string} color */
  const named = (name, color) => ({ domain: "io", name, color: `0xFF${color}` });
  recording.range(main, [0, 40 * MS], named("first read", RED), () => {
    recording.call(main, 0, 1);
    const job = recording.submit(main, 2 * MS, 1);
    recording.task(left, job, [14 * MS, 45 * MS], {
      ...named("chunk", RED),
      payload: 4096,
      payload_type: "u64",
    });
    recording.range(main, [20 * MS, 38 * MS], named("prefetch", GREEN), () => {
      recording.call(main, 20 * MS, 2);
      recording.task(
        right,
        recording.submit(main, 21 * MS, 2),
        [25 * MS, 44 * MS],
        named("chunk", GREEN),
      );
    });
  });
  recording.range(main, [60 * MS, 100 * MS], named("second read", BLUE), () => {
    recording.call(main, 60 * MS, 3);
    recording.task(
      left,
      recording.submit(main, 61 * MS, 3),
      [65 * MS, 95 * MS],
      named("chunk", BLUE),
    );
  });
  return recording.view();
}
export const TWO_CALLS = twoCalls();
