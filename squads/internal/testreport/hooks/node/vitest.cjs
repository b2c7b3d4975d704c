// Reads Vitest's state as the process ends. A reporter on the command line would replace the project's own.
"use strict";

const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { start, safely, explain } = require("./events.cjs");

/** @param {string} folder that of Vitest's package */
module.exports = (folder) => {
  const write = start("vitest");
  let vitest;

  // Each reporter is handed Vitest. Since 4.1 they are in node.js, and importing reporters.js prints a warning.
  const source = (name) => path.join(folder, "dist", name);
  const isInNode = fs.readFileSync(source("node.js"), "utf8").includes("DefaultReporter");
  import(pathToFileURL(source(isInNode ? "node.js" : "reporters.js")).href)
    .then(({ ReportersMap }) => {
      for (const { prototype } of Object.values(ReportersMap)) {
        const { onInit } = prototype;
        prototype.onInit = function (given) {
          vitest = given;
          return onInit && onInit.apply(this, arguments);
        };
      }
    })
    .catch(() => {});

  const finish = (status) => {
    if (!vitest) return status && write({ status: "unbuilt" });
    for (const file of vitest.state.getFiles()) record(write, file.filepath, file, []);
    for (const error of vitest.state.getUnhandledErrors()) {
      write({ file: error.VITEST_TEST_PATH || process.cwd(), status: "failed", output: explain(error) });
    }
  };
  process.on("exit", safely(finish));
};

/**
 * @param {import("./events.cjs").Write} write
 * @param {string} file
 * @param {any} task a file, a suite or a test
 * @param {string[]} names
 */
function record(write, file, task, names) {
  const { state, errors = [] } = task.result || {};
  const output = errors.map(explain).join("\n");
  if (!task.tasks) {
    const statuses = { pass: task.fails ? "skipped" : "passed", fail: "failed", run: "failed" };
    const status = statuses[state] || (state || task.mode !== "run" ? "skipped" : "ended");
    return write({ file, name: names.join(" > "), status, output });
  }
  for (const inner of task.tasks) record(write, file, inner, [...names, inner.name]);
  if (errors.length > 0) write({ file, status: names.length + task.tasks.length > 0 ? "failed" : "unbuilt", output });
}
