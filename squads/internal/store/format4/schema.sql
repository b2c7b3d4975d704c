-- The contents of a task's changed files, by their SHA-256.
CREATE TABLE blobs (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    sum  TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (task, sum)
);

-- A note that an agent wrote in a task counts for others only while that task is kept.
ALTER TABLE notes ADD COLUMN task TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN kept BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE agent_runs (
    task         TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    id           TEXT NOT NULL,
    seq          BIGINT NOT NULL,
    agent        TEXT NOT NULL,
    conversation TEXT NOT NULL,
    active       BOOLEAN NOT NULL,
    record       TEXT NOT NULL,
    PRIMARY KEY (task, id)
);

-- A worker of format 3 may still be running. Without this column it cannot save a task.
ALTER TABLE tasks RENAME COLUMN decided TO decided_at;

UPDATE attachments SET name = 'remote/' || SUBSTR(name, 8) WHERE name LIKE 'travel/%';
UPDATE attachments SET name = 'remote/bundle' WHERE name = 'remote/shipment';
