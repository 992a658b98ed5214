import type { Reporter, TestModule } from 'vitest/node';

/** Prints the files with skipped tests and one line of counts. CI installs every service, so there a skip fails the run. */
export class SummaryReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const { passed = [], failed = [], skipped = [] } = Object.groupBy(tests, (test) => test.result().state);
    for (const file of new Set(skipped.map((test) => test.module.relativeModuleId)))
      console.log(`Skipped tests in ${file}`);
    if (process.env.CI && skipped.length > 0) process.exitCode = 1;
    console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
  }
}
