-- +goose Up

-- How far each trigger of a command has got.
CREATE TABLE trigger_progress (
    command TEXT    PRIMARY KEY,
    version INTEGER NOT NULL, -- the command's version that the marks were last set against
    marks   TEXT    NOT NULL  -- JSON: a time by trigger key
);

-- The files that a trigger has dealt with, or that lay there before it.
CREATE TABLE trigger_files (
    command     TEXT NOT NULL,
    trigger_key TEXT NOT NULL,
    name        TEXT NOT NULL, -- a digest of the file's path
    identity    TEXT NOT NULL,
    PRIMARY KEY (command, trigger_key, name)
);
