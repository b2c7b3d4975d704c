// Listens to the events that node:test gives its reporters. Naming a reporter would replace the
// default one, and stop a Node.js that is too old for the flag.
"use strict";

const fs = require("fs");
const path = require("path");
const { Readable } = require("stream");
const { start, safely, explain } = require("./events.cjs");

/**
 * Whether a file asserts as it loads, and so is one test.
 * @param {string} file
 */
function isScript(file) {
  const source = fs.readFileSync(file, "utf8");
  return /\bassert\b/.test(source) && !source.includes("node:test");
}

/** @param {boolean} isRunner whether this is "node --test", or only a file that may have tests */
module.exports = (isRunner) => {
  let write = isRunner && start("node:test");
  /** @type {Map<string, {hasTests: boolean, stderr: string}>} */
  const files = new Map();
  /** @type {string[]} */
  const names = [];

  const record = safely((type, data) => {
    write = write || start("node:test");
    const file = path.resolve(data.file || process.argv[1]);
    const known = files.get(file) || { hasTests: false, stderr: "" };
    files.set(file, known);
    if (type === "test:stderr") known.stderr = (known.stderr + data.message).slice(-2000);
    if (data.name === undefined) return;

    // A file is reported as a test when it has none, or its process fails.
    const isFile = data.nesting === 0 && path.resolve(data.name) === file;
    known.hasTests = known.hasTests || !isFile;
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") return;

    const { error, type: kind } = data.details;
    const output = error && explain(error.cause instanceof Error ? error.cause : error);
    if (isFile && !known.hasTests && isScript(file) && (!error || /AssertionError/.test(known.stderr))) {
      write({ file, name: path.basename(file), status: error ? "failed" : "passed", output: error && known.stderr });
    } else if (isFile) {
      const hasLoaded = known.hasTests || !/^\s+at |Error/m.test(known.stderr);
      if (error) write({ file, status: hasLoaded ? "failed" : "unbuilt", output: known.stderr || output });
    } else if (kind !== "suite") {
      const isLeftOut = data.skip !== undefined || data.todo !== undefined || data.expectFailure;
      const status = isLeftOut ? "skipped" : error ? "failed" : "passed";
      write({ file, name: [...names.slice(0, data.nesting), data.name].join(" > "), status, output });
    } else if (error && error.failureType !== "subtestsFailed") {
      write({ file, status: "failed", output });
    }
  });

  const { push } = Readable.prototype;
  Readable.prototype.push = function (event) {
    if (event && this.constructor.name === "TestsStream") record(event.type, event.data);
    return push.apply(this, arguments);
  };
};
