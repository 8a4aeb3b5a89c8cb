CREATE TABLE models (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE);

-- key is the name without its letter case.
CREATE TABLE objects (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL);

CREATE TABLE taught (
    model INTEGER REFERENCES models,
    object INTEGER REFERENCES objects,
    PRIMARY KEY (model, object)
) WITHOUT ROWID;

-- How many of each object a model found. Many photos share one, so a query judges it only once.
CREATE TABLE inventories (
    id INTEGER PRIMARY KEY,
    model INTEGER NOT NULL REFERENCES models,
    contents TEXT NOT NULL,
    kinds INTEGER NOT NULL,
    UNIQUE (model, contents)
);

-- Without the zeros.
CREATE TABLE counts (
    inventory INTEGER REFERENCES inventories,
    object INTEGER REFERENCES objects,
    count INTEGER NOT NULL,
    PRIMARY KEY (inventory, object)
) WITHOUT ROWID;

-- What a model found in a file's content. An id is never used again.
-- Character n of scores is the best score of object n, from "!" for none to "~" for 1.
CREATE TABLE analyses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL,
    model INTEGER NOT NULL REFERENCES models,
    inventory INTEGER NOT NULL REFERENCES inventories,
    scores TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    UNIQUE (digest, model)
);

CREATE TABLE detections (
    analysis INTEGER REFERENCES analyses ON DELETE CASCADE,
    number INTEGER,
    object INTEGER NOT NULL REFERENCES objects,
    x0 INTEGER NOT NULL, y0 INTEGER NOT NULL, x1 INTEGER NOT NULL, y1 INTEGER NOT NULL,
    score REAL NOT NULL, angle REAL NOT NULL, scale REAL NOT NULL,
    mirrored INTEGER NOT NULL, visible REAL NOT NULL,
    PRIMARY KEY (analysis, number)
) WITHOUT ROWID;

-- Apart from the detections, so that a query reads past none of them.
CREATE TABLE outlines (
    analysis INTEGER PRIMARY KEY REFERENCES analyses ON DELETE CASCADE,
    points BLOB NOT NULL
);

-- Pairs of objects that touch, both ways round.
CREATE TABLE contacts (
    analysis INTEGER REFERENCES analyses ON DELETE CASCADE,
    first INTEGER REFERENCES objects,
    second INTEGER REFERENCES objects,
    PRIMARY KEY (analysis, first, second)
) WITHOUT ROWID;

-- inventory and scores repeat the analysis's, for the index. A photo with a problem has no inventory.
CREATE TABLE photos (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    on_other_drive INTEGER NOT NULL,
    model INTEGER NOT NULL REFERENCES models,
    analysis INTEGER REFERENCES analyses,
    inventory INTEGER,
    scores TEXT,
    problem TEXT
) WITHOUT ROWID;

CREATE INDEX photos_by_inventory ON photos (inventory, path, analysis, scores);

CREATE INDEX photos_by_analysis ON photos (analysis, stamp);

-- Analyses that lost a photo. They are kept for one more update, in case it was moved.
CREATE TABLE released (analysis INTEGER PRIMARY KEY);

CREATE TRIGGER release_removed AFTER DELETE ON photos WHEN old.analysis IS NOT NULL
BEGIN INSERT OR IGNORE INTO released VALUES (old.analysis); END;
