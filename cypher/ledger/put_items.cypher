UNWIND $rows AS row
MERGE (item:KgguardItem {key: row[0]})
SET item.data = row[1]
