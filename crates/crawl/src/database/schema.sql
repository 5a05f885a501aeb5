-- Version 1. A new database goes through the same migration as an old one.

-- One row.
CREATE TABLE crawl (
    id TEXT NOT NULL,                       -- tells this database's messages from others on NATS
    run INTEGER NOT NULL DEFAULT 0,         -- counts the `crawl` commands
    pass INTEGER NOT NULL DEFAULT 0,        -- counts the refreshes
    is_refreshing INTEGER NOT NULL DEFAULT 0,
    last_batch INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE domains (
    id INTEGER PRIMARY KEY,
    domain TEXT NOT NULL UNIQUE,
    listed_in INTEGER NOT NULL,             -- the last run whose list had it
    -- The rest is null until the first visit.
    pass INTEGER,
    checked_at INTEGER,                     -- Unix time
    status TEXT,
    cause TEXT,
    detail TEXT,
    is_verified INTEGER,
    seen TEXT                               -- JSON, for conditional requests
) STRICT;

CREATE TABLE skills (
    id INTEGER PRIMARY KEY,
    domain_id INTEGER NOT NULL REFERENCES domains,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    url TEXT NOT NULL,
    sha256 TEXT,
    version TEXT,
    found_in TEXT NOT NULL,
    proof TEXT NOT NULL,
    signing_key TEXT,
    valid INTEGER,
    verified_sha256 TEXT,
    verified_proof TEXT,
    error TEXT,
    detail TEXT,
    stale INTEGER NOT NULL
) STRICT;
CREATE INDEX skills_of_domain ON skills (domain_id);

-- Its rowid is the skill's id.
CREATE VIRTUAL TABLE skill_words USING fts5 (
    name, description, domain,
    content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TABLE changes (
    pass INTEGER NOT NULL,
    domain_id INTEGER NOT NULL REFERENCES domains,
    name TEXT NOT NULL,
    change TEXT NOT NULL
) STRICT;
CREATE INDEX changes_of_pass ON changes (pass);

-- The domains that are with NATS workers.
CREATE TABLE handed_out (
    domain_id INTEGER PRIMARY KEY REFERENCES domains,
    batch INTEGER NOT NULL
) STRICT;

-- The parts of results that were too large for one message, until the last has come.
CREATE TABLE parts (
    token TEXT NOT NULL,
    number INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (token, number)
) STRICT;
