// Writes the events that events.go reads.
"use strict";

const { appendFileSync, existsSync, openSync, writeSync } = require("fs"); // Tests may replace what is in fs.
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
  let hasFailure = false;
  const write = exports.safely(({ output, ...event }) => {
    hasFailure = hasFailure || event.status === "failed" || (event.status === "unbuilt" && Boolean(event.file));
    if (output && output.length > 4000) output = output.slice(0, 2000) + output.slice(-2000);
    file = file || openSync(path.join(reports, `${process.pid}-${Math.random()}.events`), "a");
    writeSync(file, JSON.stringify({ ...event, output }) + "\n");
  });
  write({ runner });
  if (reports) hideFailure(path.join(reports, "go-on"), () => hasFailure);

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
 * Has the process end as if all had passed, if the command is to go on. Runners set their status as it exits.
 * @param {string} marker
 * @param {() => boolean} hasFailure
 */
function hideFailure(marker, hasFailure) {
  if (!existsSync(marker)) return;
  const { emit } = process;
  process.emit = function (type) {
    const wasHeard = emit.apply(this, arguments);
    if (type === "exit" && hasFailure()) {
      appendFileSync(marker, "\n");
      process.exitCode = 0;
    }
    return wasHeard;
  };
}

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
