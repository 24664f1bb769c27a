-- Users, their sessions, API tokens and the audit trail. Times are Unix microseconds; 0 means none.

-- +goose Up
CREATE TABLE users (
    username   TEXT PRIMARY KEY,
    folded     TEXT NOT NULL UNIQUE, -- the username in lower case: two users may not differ by case alone
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    enabled    BOOLEAN NOT NULL,
    password   TEXT NOT NULL,        -- an Argon2id hash
    version    INTEGER NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,     -- SHA-256 of the JWT's id
    username   TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    name       TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE, -- SHA-256 of the token
    role       TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE signing_keys (
    id     INTEGER PRIMARY KEY,
    secret {{.Blob}} NOT NULL
);

CREATE TABLE audit (
    id      {{.Serial}},
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    target  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    details TEXT NOT NULL            -- a JSON object, or empty
);
CREATE INDEX audit_actor ON audit (actor, id);
CREATE INDEX audit_action ON audit (action, id);
CREATE INDEX audit_target ON audit (target, id);
