ALTER TABLE skills ADD COLUMN license TEXT;
ALTER TABLE skills ADD COLUMN findings TEXT; -- a JSON list of kinds

-- So that the next --verify fills them in.
UPDATE domains SET is_verified = 0 WHERE id IN (SELECT domain_id FROM skills WHERE valid);
PRAGMA user_version = 2;
