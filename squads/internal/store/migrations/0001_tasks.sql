-- +goose Up

-- Columns are what queries filter or sort by; the rest is JSON in `record`.

CREATE TABLE squads (
    slug    TEXT PRIMARY KEY,
    created BIGINT NOT NULL,
    record  TEXT NOT NULL
);

CREATE TABLE tasks (
    id        TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    state     TEXT NOT NULL,
    created   BIGINT NOT NULL,
    version   BIGINT NOT NULL,
    record    TEXT NOT NULL
);
CREATE INDEX tasks_by_version ON tasks (workspace, version);
CREATE INDEX tasks_by_state ON tasks (workspace, state);

CREATE TABLE events (
    task    TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    version BIGINT NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (task, seq)
);
CREATE INDEX events_by_version ON events (task, version);

CREATE TABLE messages (
    task         TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    seq          BIGINT NOT NULL,
    record       TEXT NOT NULL,
    PRIMARY KEY (task, conversation, seq)
);

CREATE TABLE attachments (
    task   TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    name   TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (task, name)
);
