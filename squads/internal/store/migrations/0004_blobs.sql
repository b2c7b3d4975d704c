-- +goose Up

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
