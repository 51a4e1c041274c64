UNWIND $rows AS row
CREATE (kept:KgguardKept)
SET kept = row
