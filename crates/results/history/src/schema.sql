-- Format 1. Only evidence is stored. What became of a finding is worked out on reading, so the
-- order in which jobs write makes no difference.
CREATE TABLE campaigns (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  package TEXT NOT NULL,
  build TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  submitted_unix_ms INTEGER NOT NULL,
  coverage TEXT NOT NULL -- JSON
);
CREATE INDEX campaigns_of_app ON campaigns (package, submitted_unix_ms);

CREATE TABLE findings (
  package TEXT NOT NULL,
  signature TEXT NOT NULL,
  description TEXT NOT NULL, -- JSON
  attempts INTEGER, -- the runs of the replay that show the finding to be gone
  replay TEXT, -- JSON
  PRIMARY KEY (package, signature)
);

CREATE TABLE evidence (
  package TEXT NOT NULL,
  signature TEXT NOT NULL,
  campaign INTEGER NOT NULL,
  shown INTEGER NOT NULL, -- 0: the replay could not tell, 1: it ran to its end, 2: the finding came
  PRIMARY KEY (package, signature, campaign)
) WITHOUT ROWID;
CREATE INDEX evidence_of_campaign ON evidence (campaign);
