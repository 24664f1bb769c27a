-- +goose Up

-- The file register. A file that is only expected has no row.
CREATE TABLE files (
    data_date  TEXT    NOT NULL,
    feed       TEXT    NOT NULL,
    id         TEXT    NOT NULL, -- such as loans[0101]
    unfinished BOOLEAN NOT NULL, -- a move has been ordered, and is not known to be done
    content    TEXT    NOT NULL, -- JSON
    PRIMARY KEY (data_date, feed, id)
);

CREATE INDEX files_unfinished ON files (data_date) WHERE unfinished;
