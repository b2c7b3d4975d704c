// Listens to Mocha's runner. A reporter on the command line would replace the project's own.
"use strict";

const { EventEmitter } = require("events");
const { start, safely, explain } = require("./events.cjs");

module.exports = () => {
  /** @type {import("./events.cjs").Write | undefined} */
  let write;
  let runner;

  const record = safely((type, test, error) => {
    const status = { test: "started", pass: "passed", fail: "failed", pending: "skipped" }[type];
    if (!status) return;
    const file = test.file || (test.parent && test.parent.file) || process.cwd();
    const name = test.type === "hook" ? "" : test.titlePath().join(" > ");
    write({ file, name, status, output: error && explain(error) });
  });

  // Loading Mocha ahead of its own program could change it, so its runner is known by its first event.
  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (type, ...args) {
    if (!runner && type === "start" && /Runner$/.test(this.constructor.name) && this.suite) {
      runner = this;
      write = start("mocha");
    }
    if (this === runner) record(type, ...args);
    return emit.apply(this, arguments);
  };

  // Mocha loads every file first, and stops at one that fails. Given flags for Node.js, it leaves the run to a child.
  let hasChild = false;
  const { ChildProcess } = require("child_process");
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    hasChild = hasChild || /mocha/.test(options.args);
    return spawn.apply(this, arguments);
  };
  process.on("exit", (status) => {
    if (status && !runner && !hasChild) start("mocha")({ status: "unbuilt" });
  });
};
