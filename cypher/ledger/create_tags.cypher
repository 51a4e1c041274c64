// `entry` finds this one node among the many that may have the tag.
UNWIND $rows AS row
CREATE (:KgguardTag {entry: row[0], tag: row[1], subject: row[2], predicate: row[3]})
