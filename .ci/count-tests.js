// Prints the totals of a Jest JSON report. Usage: count-tests.js <report> <failed steps>
import { existsSync, readFileSync } from 'node:fs';

const [path, failedSteps] = process.argv.slice(2);
const report = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;

// A suite that does not load, or whose hook throws, fails without any test that does.
const brokenSuites = (report?.testResults ?? []).filter(
  ({ status, assertionResults }) =>
    status === 'failed' && assertionResults.every((test) => test.status !== 'failed'),
).length;
const failedTests = report ? report.numTotalTests - report.numPassedTests + brokenSuites : 0;

// The line never says "0 failed" of a run that did fail.
const failed = failedTests || Number(failedSteps);
console.log(`${report?.numPassedTests ?? 0} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
