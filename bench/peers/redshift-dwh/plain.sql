-- Sparkify as it is usually written: tables with their keys, then the rows.
\ir tables.sql
\ir keys.sql
\ir rows.sql
