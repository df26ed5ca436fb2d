-- The same with the settings that redshift-dwh uses, and the keys built after the rows.
set work_mem = '128MB';
set maintenance_work_mem = '128MB';
set jit = off;
set default_statistics_target = 10;
\ir tables.sql
\ir rows.sql
\ir keys.sql
