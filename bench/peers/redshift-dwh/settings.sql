set work_mem = '128MB';
set maintenance_work_mem = '128MB';
set jit = off;
set default_statistics_target = 10;
