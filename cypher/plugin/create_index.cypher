CREATE INDEX `name` IF NOT EXISTS FOR (n:`Label`) ON (n.`key`)
