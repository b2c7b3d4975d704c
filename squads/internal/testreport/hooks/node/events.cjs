// Writes the events that events.go reads.
"use strict";

const { openSync, writeSync } = require("fs"); // Tests may replace what is in fs.
const path = require("path");

/**
 * @typedef {{runner?: string, file?: string, name?: string, status?: string, output?: string}} Event
 * @typedef {(event: Event) => void} Write
 */

/**
 * Starts to record a runner. No runner that its tests start is recorded.
 * @param {string} runner
 * @returns {Write}
 */
exports.start = (runner) => {
  const { env } = process;
  const reports = env.SQUADLS_TEST_REPORTS;
  let file;
  const write = exports.safely(({ output, ...event }) => {
    if (output && output.length > 4000) output = output.slice(0, 2000) + output.slice(-2000);
    file = file || openSync(path.join(reports, `${process.pid}-${Math.random()}.events`), "a");
    writeSync(file, JSON.stringify({ ...event, output }) + "\n");
  });
  write({ runner });

  const isNotOurs = (folder) => !folder.startsWith(path.join(reports || __dirname, "..", "hooks"));
  const keep = (name, rest) => (rest ? (env[name] = rest) : delete env[name]);
  for (const name of ["PATH", "PYTHONPATH"]) {
    keep(name, (env[name] || "").split(path.delimiter).filter(isNotOurs).join(path.delimiter));
  }
  keep("NODE_OPTIONS", (env.NODE_OPTIONS || "").replace(env.SQUADLS_NODE_OPTION, "").trim());
  delete env.SQUADLS_NODE_OPTION;
  delete env.SQUADLS_TEST_REPORTS;
  return write;
};

/**
 * Keeps a function's errors from the runner that calls it.
 * @param {(...args: any[]) => void} listener
 * @returns {(...args: any[]) => void}
 */
exports.safely =
  (listener) =>
  (...args) => {
    try {
      listener(...args);
    } catch {}
  };

/**
 * @param {any} error
 * @returns {string}
 */
exports.explain = (error) => {
  const { message = "", stack = "" } = error || {};
  return stack.includes(message) ? stack || String(error) : `${message}\n${stack}`;
};
