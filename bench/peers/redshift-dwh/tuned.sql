-- The same with the settings that redshift-dwh uses, and the keys built after the rows.
\ir settings.sql
\ir tables.sql
\ir rows.sql
\ir keys.sql
