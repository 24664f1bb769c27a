-- The indexes of the history's lists. Each list runs newest first, so each index goes on to id; columns after id let
-- other filters be tested without reading the row. Every index on attempts slows the dispatcher's commits: all but
-- attempts_task grow at their end, and a run's attempts are found through its data date.

-- +goose Up
CREATE INDEX attempts_task ON attempts (task, id);
CREATE INDEX attempts_date ON attempts (data_date, id, run_id, command, cause);
CREATE INDEX attempts_command ON attempts (command, id, cause);
CREATE INDEX attempts_cause ON attempts (cause, id);
CREATE INDEX attempts_state ON attempts (state, id, command, cause) WHERE state <> 'succeeded';
CREATE INDEX attempts_warning ON attempts (id, command, cause, state) WHERE warning <> '';
-- Tells which blocks of ids hold a span of start times.
CREATE INDEX attempts_started ON attempts ((id / 8192), started_at);

CREATE INDEX task_events_attempt ON task_events (attempt, id);
CREATE INDEX task_events_task ON task_events (task, id);
CREATE INDEX task_events_date ON task_events (data_date, id, command);
CREATE INDEX task_events_command ON task_events (command, id);

CREATE INDEX alarms_open ON alarms (id) WHERE acknowledged_at = 0;

CREATE INDEX alerts_channel ON alerts (channel, id);
CREATE INDEX alerts_pending ON alerts (channel, id) WHERE delivered_at = 0;
