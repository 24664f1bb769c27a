-- +goose Up

-- Every save of every definition, without secrets. Numbers run on over a deletion, and no row is ever removed.
CREATE TABLE definition_versions (
    kind     TEXT    NOT NULL,
    id       TEXT    NOT NULL,
    version  INTEGER NOT NULL,
    change   TEXT    NOT NULL, -- created, changed or deleted
    author   TEXT    NOT NULL,
    saved_at BIGINT  NOT NULL,
    content  TEXT    NOT NULL, -- JSON; empty for a deletion
    PRIMARY KEY (kind, id, version)
);

-- The newest version of each definition, deleted ones too.
CREATE TABLE definitions (
    kind    TEXT    NOT NULL,
    id      TEXT    NOT NULL,
    version INTEGER NOT NULL,
    secrets {{.Blob}}, -- encrypted with the data folder's key
    PRIMARY KEY (kind, id)
);
