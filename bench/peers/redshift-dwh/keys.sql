alter table users add primary key (user_id);
alter table artists add primary key (artist_id);
alter table songs add primary key (song_id), add foreign key (artist_id) references artists;
alter table "time" add primary key (start_time);
alter table songplays
  add primary key (songplay_id),
  add unique (start_time, user_id, session_id),
  add foreign key (start_time) references "time",
  add foreign key (user_id) references users,
  add foreign key (song_id) references songs,
  add foreign key (artist_id) references artists;
