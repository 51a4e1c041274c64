// `page` is the record. `facts` repeats its decisions for the provenance queries.
UNWIND $rows AS row
CREATE (:KgguardSlot {subject: row[0], predicate: row[1], page: row[2], facts: row[3]})
