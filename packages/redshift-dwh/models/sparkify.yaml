# Song plays of a music service, from its event log and its song catalogue.
# The sources have no location: give them with --source events=... --source songs=...
name: sparkify

sources:
  events:
    format: json
    mode: log
    table: staging_events
    optional: [auth, itemInSession, length, method, registration, status]
    metadata:
      columns:
        - { name: artist, type: string, maxBytes: 1024 }
        - { name: auth, type: string, maxBytes: 64 }
        - { name: firstName, type: string, maxBytes: 256 }
        - { name: gender, type: string, maxBytes: 64 }
        - { name: itemInSession, type: int32 }
        - { name: lastName, type: string, maxBytes: 256 }
        - { name: length, type: float64 }
        - { name: level, type: string, maxBytes: 64 }
        - { name: location, type: string, maxBytes: 1024 }
        - { name: method, type: string, maxBytes: 64 }
        - { name: page, type: string, maxBytes: 256 }
        - { name: registration, type: float64 }
        - { name: sessionId, type: int32 }
        - { name: song, type: string, maxBytes: 1024 }
        - { name: status, type: int32 }
        - { name: ts, type: int64, nullable: false }
        - { name: userAgent, type: string, maxBytes: 1024 }
        - { name: userId, type: int32 }
  songs:
    format: json
    mode: log
    table: staging_songs
    optional: [num_songs, artist_latitude, artist_longitude, artist_location]
    metadata:
      columns:
        - { name: song_id, type: string, maxBytes: 256, nullable: false }
        - { name: title, type: string, maxBytes: 1024, nullable: false }
        - { name: duration, type: float64 }
        - { name: year, type: int32 }
        - { name: num_songs, type: int32 }
        - { name: artist_id, type: string, maxBytes: 256, nullable: false }
        - { name: artist_name, type: string, maxBytes: 1024, nullable: false }
        - { name: artist_latitude, type: float64 }
        - { name: artist_longitude, type: float64 }
        - { name: artist_location, type: string, maxBytes: 1024 }

dimensions:
  users:
    source: events
    where: userid is not null
    key: [user_id]
    rule: { latest: ts }
    columns:
      user_id: userid
      first_name: { from: firstname, nullable: false }
      last_name: { from: lastname, nullable: false }
      gender: { from: gender, nullable: false }
      level: { from: level, nullable: false }
    distribution: all
  artists:
    source: songs
    key: [artist_id]
    rule: most_frequent
    columns:
      artist_id: artist_id
      name: artist_name
      location: { sql: "nullif(artist_location, '')", type: string, maxBytes: 1024 }
      latitude: artist_latitude
      longitude: artist_longitude
    distribution: all
  songs:
    source: songs
    key: [song_id]
    rule: most_frequent
    columns:
      song_id: song_id
      title: title
      artist_id: { references: artists }
      year: { sql: 'nullif("year", 0)', type: int32 }
      duration: duration
    distribution: { key: song_id }
    sortKey: [artist_id]
  time:
    source: events
    where: page = 'NextSong'
    key: start_time
    time: { from: ts, epoch: milliseconds }
    parts: [hour, day, week, month, year, weekday]
    distribution: all
    sortKey: [start_time]

facts:
  songplays:
    source: events
    where: page = 'NextSong'
    surrogateKey: songplay_id
    grain: [start_time, user_id, session_id]
    columns:
      start_time: { from: ts, epoch: milliseconds, references: time }
      user_id: { from: userid, references: users }
      level: { from: level, nullable: false }
      session_id: sessionid
      location: { from: location, nullable: false }
      user_agent: { from: useragent, nullable: false }
    lookups:
      # In the source, where every spelling of an artist's name still stands.
      song:
        source: songs
        on: { title: song, artist_name: artist }
        closest: { duration: length }
        columns:
          song_id: { from: song_id, references: songs }
          artist_id: { from: artist_id, references: artists }
        unmatched: drop
    distribution: { key: song_id }
    sortKey: [start_time]

analyses:
  top_songs: |
    select s.title, a.name as artist, count(*) as plays
    from songplays p
    join songs s on s.song_id = p.song_id
    join artists a on a.artist_id = p.artist_id
    group by s.song_id, s.title, a.name
    order by plays desc, s.song_id
    limit 10
  plays_by_hour: |
    select t."hour", count(*) as plays
    from songplays p
    join "time" t on t.start_time = p.start_time
    group by t."hour"
    order by t."hour"
  free_vs_paid: |
    select level, count(*) as plays, count(distinct user_id) as listeners
    from songplays
    group by level
    order by level
