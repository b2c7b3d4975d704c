const settleMs = 100;

/** Gathers a burst of calls into one, so that a redraw for each of many tasks does not cost their square. */
export function settled(redraw: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      redraw();
    }, settleMs);
  };
}
