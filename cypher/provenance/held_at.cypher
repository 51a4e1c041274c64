// A subject's facts that may hold at an ISO date, as `kgguard facts --at` lists them. Dates are
// compared as text, which suits the years 0000 to 9999 in one time zone.
// :param {subject: 'ada', date: '2012-06'}
MATCH (slot:KgguardSlot {subject: $subject})
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH slot, fact, fact[4] AS valid_from, fact[5] AS valid_to
WHERE NOT fact[2] IN ['rejected', 'withdrawn']
  AND (valid_from <= $date OR valid_from STARTS WITH $date)
  AND (valid_to > $date OR $date STARTS WITH valid_to)
  AND (valid_to <> $date OR valid_from = $date)
RETURN slot.predicate AS predicate, fact[1] AS object, fact[2] AS status, valid_from, valid_to
ORDER BY predicate, object
