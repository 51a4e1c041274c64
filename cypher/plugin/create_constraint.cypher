// With it, two writers that both find no lock cannot both create one.
CREATE CONSTRAINT kgguard_items IF NOT EXISTS FOR (item:KgguardItem) REQUIRE item.key IS UNIQUE
