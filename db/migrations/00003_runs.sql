-- +goose Up

-- The one dispatcher that owns the store. Every commit of its checks the epoch.
CREATE TABLE leader (
    epoch        BIGINT NOT NULL,
    owner        TEXT   NOT NULL,
    last_run     BIGINT NOT NULL,
    last_attempt BIGINT NOT NULL,
    pause        TEXT   NOT NULL, -- JSON
    address      TEXT   NOT NULL, -- with several servers: where the others find the leader
    expires      BIGINT NOT NULL  -- and when its lease runs out
);
INSERT INTO leader VALUES (0, '', 0, 0, '{}', '', 0);

CREATE TABLE runs (
    id        BIGINT PRIMARY KEY,
    command   TEXT    NOT NULL,
    data_date TEXT    NOT NULL,
    slot      TEXT    NOT NULL,
    newest    BOOLEAN NOT NULL, -- of its command and date
    open      BOOLEAN NOT NULL, -- the dispatcher has work or processes to follow in it
    state     TEXT    NOT NULL,
    stale     INTEGER NOT NULL,
    warnings  INTEGER NOT NULL,
    summary   TEXT    NOT NULL, -- JSON of the API's Run without tasks, as of its last change of state
    detail    TEXT    NOT NULL  -- JSON: the rest of what the dispatcher knows
);
CREATE UNIQUE INDEX runs_key ON runs (command, data_date, slot);
CREATE UNIQUE INDEX runs_slot ON runs (command, slot) WHERE slot <> '';
CREATE INDEX runs_command ON runs (command, id);
CREATE INDEX runs_date ON runs (data_date, id);
CREATE INDEX runs_state ON runs (state, id);
CREATE INDEX runs_open ON runs (id) WHERE open;
CREATE INDEX runs_troubled ON runs (id) WHERE newest AND (state IN ('failed', 'stopped', 'missed', 'rolled_back') OR stale > 0);

-- A run's frozen variables, apart from its state because they are large and seldom change.
CREATE TABLE run_inputs (
    run_id BIGINT PRIMARY KEY,
    inputs TEXT NOT NULL -- JSON
);

-- A task that nothing has happened to has no row.
CREATE TABLE run_tasks (
    run_id BIGINT  NOT NULL,
    task   TEXT    NOT NULL,
    state  TEXT    NOT NULL,
    met    BOOLEAN NOT NULL, -- it satisfies other commands' needs
    detail TEXT    NOT NULL, -- JSON
    PRIMARY KEY (run_id, task)
){{if not .Postgres}} WITHOUT ROWID{{end}};

-- What a task relied on in other commands when it started, so that it can be marked stale.
CREATE TABLE consumptions (
    command   TEXT   NOT NULL,
    to_date   TEXT   NOT NULL,
    from_date TEXT   NOT NULL,
    task      TEXT   NOT NULL, -- empty for the whole run
    run_id    BIGINT NOT NULL,
    consumer  TEXT   NOT NULL,
    PRIMARY KEY (command, to_date, from_date, task, run_id, consumer)
);

CREATE TABLE attempts (
    id         {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY, -- counted in leader
    run_id     BIGINT  NOT NULL,
    command    TEXT    NOT NULL,
    data_date  TEXT    NOT NULL,
    task       TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    kind       TEXT    NOT NULL,
    number     INTEGER NOT NULL,
    undoes     BIGINT  NOT NULL,
    state      TEXT    NOT NULL,
    cause      TEXT    NOT NULL,
    actor      TEXT    NOT NULL,
    reason     TEXT    NOT NULL,
    runner     TEXT    NOT NULL,
    started_at BIGINT  NOT NULL,
    ended_at   BIGINT  NOT NULL, -- 0 while it is live
    steps      INTEGER NOT NULL,
    exit_code  INTEGER,
    error      TEXT    NOT NULL, -- this and the next three are JSON, or empty
    warning    TEXT    NOT NULL,
    parameters TEXT    NOT NULL,
    outputs    TEXT    NOT NULL
);

CREATE TABLE task_events (
    id        {{.Serial}},
    attempt   BIGINT NOT NULL,
    run_id    BIGINT NOT NULL,
    command   TEXT   NOT NULL,
    data_date TEXT   NOT NULL,
    task      TEXT   NOT NULL,
    at        BIGINT NOT NULL,
    text      TEXT   NOT NULL
);

CREATE TABLE alarms (
    id              {{.Serial}},
    run_id          BIGINT NOT NULL,
    command         TEXT   NOT NULL,
    data_date       TEXT   NOT NULL,
    task            TEXT   NOT NULL,
    name            TEXT   NOT NULL,
    attempt         BIGINT NOT NULL,
    state           TEXT   NOT NULL,
    started_at      BIGINT NOT NULL,
    failed_at       BIGINT NOT NULL,
    error           TEXT   NOT NULL, -- JSON
    acknowledged_by TEXT   NOT NULL DEFAULT '',
    acknowledged_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE alerts (
    id           {{.Serial}},
    channel      TEXT    NOT NULL,
    event        TEXT    NOT NULL, -- one of an alert rule's, or recovered
    run_id       BIGINT  NOT NULL,
    command      TEXT    NOT NULL,
    data_date    TEXT    NOT NULL,
    task         TEXT    NOT NULL,
    message      TEXT    NOT NULL, -- JSON
    created_at   BIGINT  NOT NULL,
    tries        INTEGER NOT NULL DEFAULT 0,
    delivered_at BIGINT  NOT NULL DEFAULT 0,
    error        TEXT    NOT NULL DEFAULT ''
);

-- The dates that people have been told will be late.
CREATE TABLE lateness (
    command   TEXT NOT NULL,
    data_date TEXT NOT NULL,
    PRIMARY KEY (command, data_date)
);

-- Done flags that are still to be written or withdrawn.
CREATE TABLE flags (
    agent   TEXT    NOT NULL, -- the group whose host has it
    dir     TEXT    NOT NULL,
    path    TEXT    NOT NULL,
    run_id  BIGINT  NOT NULL,
    present BOOLEAN NOT NULL,
    serial  BIGINT  NOT NULL,
    PRIMARY KEY (agent, dir, path)
);
