/** The monitor is the screen that many people keep open, so its pace decides what they cost the server. */
export const monitorInterval = 1500;

/** How many refreshes may follow each other at once after a quiet spell. */
const burst = 4;

/**
 * Wraps a refresh so that it runs at once when changes are rare, and once per `interval` milliseconds when they pour
 * in. Refreshes never overlap, and one always begins after the last request, so the screen ends up current.
 */
export function pace(refresh: () => Promise<unknown>, interval: number): () => void {
  let wanted = false;
  let busy = false;
  let rested = -Infinity;

  async function drain() {
    busy = true;
    while (wanted) {
      const wait = rested - (burst - 1) * interval - performance.now();
      if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
      wanted = false;
      rested = Math.max(rested, performance.now()) + interval;
      await refresh();
    }
    busy = false;
  }

  return () => {
    wanted = true;
    if (!busy) void drain();
  };
}
