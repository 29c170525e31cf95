BEGIN TRANSACTION;
CREATE TABLE calls (
        at TEXT NOT NULL, purpose TEXT NOT NULL, decided_by TEXT NOT NULL, model TEXT NOT NULL, outcome TEXT NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, latency_ms INTEGER NOT NULL, cost REAL,
        redacted TEXT NOT NULL
    );
INSERT INTO "calls" VALUES('2027-01-01T10:59:46+00:00','layered_style','local','small','ok',11,7,458,NULL,'{}');
INSERT INTO "calls" VALUES('2027-01-01T10:59:46+00:00','api_governance','user','small','ok',11,7,73,NULL,'{}');
CREATE TABLE local_decisions (day TEXT PRIMARY KEY, count INTEGER NOT NULL);
INSERT INTO "local_decisions" VALUES('2027-01-01',3);
COMMIT;
PRAGMA user_version = 1;
