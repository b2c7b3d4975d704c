// Listens where Jest adds up each file's results. A reporter on the command line would replace the project's own.
"use strict";

const Module = require("module");

/** @type {Record<string, string>} */
const statuses = { passed: "passed", failed: "failed" };

module.exports = () => {
  /** @type {import("./events.cjs").Write | undefined} */
  let write;
  let isRunning = false;
  let hasFailure = false;

  /** @type {Record<string, (real: any) => object>} */
  const overrides = {
    "@jest/core": (real) => ({
      async runCLI(...args) {
        write = write || require("./events.cjs").start("jest");
        isRunning = true;
        const result = await real.runCLI(...args);
        isRunning = false;
        return result;
      },
    }),
    "@jest/test-result": (real) => ({
      addResult(all, result) {
        if (isRunning) require("./events.cjs").safely(record)(write, result);
        if (result.numFailingTests) hasFailure = true;
        return real.addResult(all, result);
      },
    }),
  };

  const load = Module._load;
  Module._load = function (request) {
    const real = load.apply(this, arguments);
    if (!request.startsWith("@jest/") || !overrides[request]) return real;
    const changed = Object.getOwnPropertyDescriptors(overrides[request](real));
    return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(real), ...changed });
  };

  // A test may end the process, or the configuration may be broken.
  process.on("exit", (status) => {
    if (status && isRunning && !hasFailure) write({ file: process.cwd(), status: "failed", output: "Jest ended early." });
  });
};

/**
 * @param {import("./events.cjs").Write} write
 * @param {any} result Jest's TestResult, which is that of a file
 */
function record(write, { testFilePath: file, testResults: tests, testExecError, failureMessage }) {
  for (const test of tests) {
    const name = [...test.ancestorTitles, test.title].join(" > ");
    const status = test.failing && test.status === "passed" ? "skipped" : statuses[test.status] || "skipped";
    write({ file, name, status, output: test.failureMessages.join("\n") });
  }
  if (testExecError) {
    const hasLoaded = tests.length > 0 || /^(A jest worker process|Jest worker encountered|Call retries)/.test(testExecError.message);
    write({ file, status: hasLoaded ? "failed" : "unbuilt", output: failureMessage || testExecError.message });
  }
}
