-- What follows from attempts, written after the dispatcher's commits and never in them; and the views for older SQL.

-- +goose Up

-- How far the follower, and the retention of logs and events, have got.
CREATE TABLE history_marks (
    name TEXT PRIMARY KEY,
    mark TEXT NOT NULL -- JSON
);
INSERT INTO history_marks VALUES ('follower', '{}'), ('logs', '0'), ('events', '0');

-- Finds attempts by an output.
CREATE TABLE attempt_outputs (
    digest  BIGINT NOT NULL, -- of the name in lower case and the value
    attempt BIGINT NOT NULL,
    PRIMARY KEY (digest, attempt)
){{if not .Postgres}} WITHOUT ROWID{{end}};

-- The first and last megabyte of the logs that with_log asks for.
CREATE TABLE attempt_logs (
    attempt BIGINT PRIMARY KEY,
    gzipped BOOLEAN NOT NULL,
    content {{.Blob}} NOT NULL
);

-- Sums for each command and data date. They outlive the attempts. Lengths of time are in microseconds.
CREATE TABLE trend_days (
    data_date    TEXT   NOT NULL,
    command      TEXT   NOT NULL,
    attempts     BIGINT NOT NULL,
    failures     BIGINT NOT NULL,
    busy         BIGINT NOT NULL, -- the length of all attempts
    took         BIGINT NOT NULL, -- the length of the last run that succeeded
    succeeded_at BIGINT NOT NULL,
    slowest      TEXT   NOT NULL, -- JSON: the longest successes by task
    longest      BIGINT NOT NULL, -- the longest of those
    PRIMARY KEY (data_date, command)
);

CREATE TABLE server_starts (
    id         {{.Serial}},
    scheduler  TEXT    NOT NULL,
    host       TEXT    NOT NULL,
    pid        INTEGER NOT NULL,
    version    TEXT    NOT NULL,
    started_at BIGINT  NOT NULL,
    seen_at    BIGINT  NOT NULL, -- when it last recorded work
    ended_at   BIGINT  NOT NULL,
    unclean    BOOLEAN NOT NULL
);

{{$json := ""}}{{if .Postgres}}{{$json = "::json"}}{{end}}

-- Both views are joins, which neither database lets anyone write through.
CREATE VIEW DISP_COMMAND_RUN_RECORD AS SELECT
    r.id                                AS COMMANDRUNID,
    r.command                           AS COMMANDNO,
    r.summary{{$json}} ->> 'name'       AS COMMANDNAME,
    r.summary{{$json}} ->> 'cause'      AS COMMANDRUNTYPE,
    v.content{{$json}} ->> 'start_flag' AS COMMANDPREFILE,
    v.content{{$json}} ->> 'done_flag'  AS COMMANDPOSTFILE,
{{- if .Postgres}}
    (r.summary::json ->> 'started_at')::timestamptz AS STARTTIME,
    (r.summary::json ->> 'ended_at')::timestamptz   AS ENDTIME,
{{- else}}
    datetime(r.summary ->> 'started_at', 'localtime') AS STARTTIME,
    datetime(r.summary ->> 'ended_at', 'localtime')   AS ENDTIME,
{{- end}}
    r.summary{{$json}} ->> 'params'     AS COMMANDRUNPARA,
    CASE WHEN r.state IN ('running', 'stopping', 'rolling_back') THEN 1 WHEN r.state = 'succeeded' THEN 2
         WHEN r.state IN ('waiting', 'paused') THEN 9 ELSE 3 END AS COMMANDSTATUS,
    nullif(r.summary{{$json}} ->> 'reason', '') AS COMMANDREMARK,
    r.data_date{{if .Postgres}}::date{{end}} AS TASKDATE
FROM runs r LEFT JOIN definition_versions v
    ON v.kind = 'commands' AND v.id = r.command AND v.version = CAST(r.summary{{$json}} ->> 'version' AS INTEGER);

CREATE VIEW DISP_TASK_LOG AS SELECT
    a.id                            AS TASKRUNID,
    a.task                          AS TASKNO,
    nullif(a.name, '')              AS TASKNAME,
    a.run_id                        AS COMMANDRUNID,
    nullif(a.undoes, 0)             AS ROLLBACKTASKID,
{{- if .Postgres}}
    to_timestamp(a.started_at / 1000000)::date          AS STARTDATE,
    to_timestamp(a.started_at / 1000000)::time          AS STARTTIME,
    to_timestamp(nullif(a.ended_at, 0) / 1000000)::date AS ENDDATE,
    to_timestamp(nullif(a.ended_at, 0) / 1000000)::time AS ENDTIME,
{{- else}}
    date(a.started_at / 1000000, 'unixepoch', 'localtime')          AS STARTDATE,
    time(a.started_at / 1000000, 'unixepoch', 'localtime')          AS STARTTIME,
    date(nullif(a.ended_at, 0) / 1000000, 'unixepoch', 'localtime') AS ENDDATE,
    time(nullif(a.ended_at, 0) / 1000000, 'unixepoch', 'localtime') AS ENDTIME,
{{- end}}
    r.summary{{$json}} ->> 'params' AS RUNPARA,
    nullif(a.parameters, '')        AS TASKRUNPARA,
    CASE WHEN a.state IN ('running', 'stopping', 'rolling_back') THEN 1 WHEN a.state IN ('succeeded', 'skipped', 'bypassed') THEN 2
         WHEN a.state IN ('waiting', 'held') THEN 9 ELSE 3 END AS RUNRESULT,
    coalesce(nullif(a.error, ''){{$json}} ->> 'text', nullif(a.warning, ''){{$json}} ->> 'text', nullif(a.reason, '')) AS REMARKS
FROM attempts a LEFT JOIN runs r ON r.id = a.run_id;
