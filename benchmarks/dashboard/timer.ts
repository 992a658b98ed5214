import type { Page } from '@playwright/test';

/** In milliseconds. */
export interface Timing {
  readonly total: number;
  /** The part of `total` during which at least one API request was pending. */
  readonly server: number;
  /** CPU time of the page's main thread, which is insensitive to other load on the machine. */
  readonly page: number;
}

type PageTimer = (resultSelector: string, isNavigation: boolean) => { done: Promise<Omit<Timing, 'page'>> };

/**
 * Runs in the page. Starts at the next input event or at navigation, and stops at the end of the first frame in which
 * `resultSelector` matches an element that has new text and is not busy.
 */
const startPageTimer: PageTimer = (resultSelector, isNavigation) => {
  const busy = '[aria-busy=true]';
  const before = document.querySelector(resultSelector)?.textContent;
  let start = isNavigation ? 0 : undefined;
  for (const type of ['click', 'input', 'change', 'keydown', 'scroll'])
    addEventListener(type, ({ timeStamp }) => (start ??= timeStamp), { once: true, capture: true });
  performance.clearResourceTimings();
  performance.setResourceTimingBufferSize(10_000);

  function computeServerTime(from: number, to: number): number {
    let [covered, sum] = [from, 0];
    for (const { name, startTime, responseEnd } of performance.getEntriesByType(
      'resource',
    ) as PerformanceResourceTiming[]) {
      if (!/^\/(graphql|upload|download|session)/.test(new URL(name).pathname)) continue;
      sum += Math.max(0, Math.min(to, responseEnd) - Math.max(covered, startTime));
      covered = Math.max(covered, responseEnd);
    }
    return sum;
  }

  const done = new Promise<Omit<Timing, 'page'>>((resolve, reject) => {
    const observer = new MutationObserver(() => {
      const alert = document.querySelector('[role=alert]');
      if (alert) return reject(new Error(alert.textContent));
      const [element, from] = [document.querySelector(resultSelector), start];
      if (from === undefined || !element || element.closest(busy) || element.querySelector(busy)) return;
      if (element.textContent === before) return;
      observer.disconnect();
      const end = performance.now();
      requestAnimationFrame(() =>
        setTimeout(() => resolve({ total: performance.now() - from, server: computeServerTime(from, end) })),
      );
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(() => reject(new Error(`Timed out waiting for new content in ${resultSelector}.`)), 120_000);
  });
  return { done };
};

/** Returns a function that reads the CPU time of the page's main thread since this call. */
async function startCpuTimer(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    await session.detach();
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? Number.NaN);
  };
}

export async function timeAction(page: Page, resultSelector: string, act: () => Promise<unknown>): Promise<Timing> {
  const timer = await page.evaluateHandle<ReturnType<PageTimer>>(
    `(${startPageTimer})(${JSON.stringify(resultSelector)}, false)`,
  );
  const readCpuTime = await startCpuTimer(page);
  await act();
  return { ...(await timer.evaluate(({ done }) => done)), page: await readCpuTime() };
}

export async function timeNavigation(page: Page, resultSelector: string, url: string): Promise<Timing> {
  await page.addInitScript(`globalThis.opening = (${startPageTimer})(${JSON.stringify(resultSelector)}, true)`);
  const readCpuTime = await startCpuTimer(page);
  await page.goto(url, { waitUntil: 'commit' });
  return { ...(await page.evaluate<Omit<Timing, 'page'>>('opening.done')), page: await readCpuTime() };
}

/** Drags the tree by 12 pixels per frame and returns the frame times. */
export function timePanning(page: Page): Promise<number[]> {
  return page.getByRole('application').evaluate(async (frame) => {
    const send = (type: string, clientX: number): boolean =>
      frame.dispatchEvent(new MouseEvent(type, { bubbles: true, view: window, clientX, clientY: 400 }));
    const frameTimes: number[] = [];
    const transforms = new Set<string | undefined>();
    send('mousedown', 0);
    let last = await new Promise(requestAnimationFrame);
    for (let step = 1; step <= 120; step++) {
      send('mousemove', 12 * (60 - Math.abs(60 - step)));
      const now = await new Promise(requestAnimationFrame);
      frameTimes.push(now - last);
      transforms.add(frame.querySelector('div')?.style.transform);
      last = now;
    }
    send('mouseup', 0);
    if (transforms.size < 60)
      throw new Error(`The tree had only ${transforms.size} distinct transforms during the drag.`);
    return frameTimes;
  });
}
