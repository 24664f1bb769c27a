-- +goose Up

-- Agents that are invited or have joined. Revoking one deletes its row.
CREATE TABLE agents (
    name       TEXT PRIMARY KEY,
    version    INTEGER NOT NULL,
    groups     TEXT    NOT NULL, -- JSON
    slots      INTEGER NOT NULL,
    draining   BOOLEAN NOT NULL,
    join_hash  TEXT    NOT NULL, -- empty once it has joined
    join_until BIGINT  NOT NULL,
    hash       TEXT    NOT NULL, -- of its password
    build      TEXT    NOT NULL, -- this and the rest are as of its last connection
    host       TEXT    NOT NULL,
    os         TEXT    NOT NULL,
    seen_at    BIGINT  NOT NULL
);
