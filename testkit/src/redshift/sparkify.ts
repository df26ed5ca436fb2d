import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Random, seededRandom } from '../random.ts';

export interface SparkifyOptions {
  readonly seed?: number;
  readonly events?: number;
  readonly songs?: number;
  readonly days?: number;
  /** Defaults to one for each 100 events. */
  readonly users?: number;
  /** The share of plays whose song is in the catalogue. */
  readonly known?: number;
}

export type SparkifyRecord = Record<string, string | number | null>;

export interface Sparkify {
  readonly days: number;
  readonly songs: readonly SparkifyRecord[];
  /** Counted from 0. Any day can be asked for, in any order, also past `days`. */
  eventsOfDay(day: number): SparkifyRecord[];
}

const FIRST_DAY = Date.UTC(2018, 10, 1);
const DAY = 86_400_000;
const WORDS = `amber blue cinder drift echo field glass harbour iron jade kite lantern meadow night
  orbit paper quiet river stone tide umber velvet willow zéphyr`.split(/\s+/);
const PLACES = ['Northfield, MN', 'Lakeside-Eastport, CA', 'Old Harbor, AK', 'Cañon Springs, CO'];
const SYSTEMS = ['Windows NT 6.1; WOW64', 'Macintosh; Intel Mac OS X 10_9_4', 'X11; Linux x86_64'];
const OTHER_PAGES = ['Home', 'Home', 'Home', 'Logout', 'Settings', 'Help'];

/** Made-up events and songs in Sparkify's shape, with its traps. The same for the same seed. */
export function generateSparkify(options: SparkifyOptions = {}): Sparkify {
  const { seed = 1, events = 3000, songs: songCount = 300, days = 30, known = 0.8 } = options;
  const users = options.users ?? Math.max(5, Math.ceil(events / 100));
  const songs = generateSongs(songCount, seededRandom(seed));
  const perDay = Math.ceil(events / days);
  const eventsOfDay = (day: number) => {
    const random = seededRandom(seed * 100_003 + day + 1);
    const count = day === days - 1 ? Math.max(0, events - perDay * day) : perDay;
    return Array.from({ length: count }, (_, index) => {
      const ts = FIRST_DAY + day * DAY + Math.floor(((index + random.next() / 2) * DAY) / perDay);
      const user = random.below(users) + 1;
      const song = random.next() < known ? popular(songs, random) : strangeSong(random);
      return generateEvent({ ts, index, user, day, sessionId: day * users + user }, song, random);
    });
  };
  return { days, songs, eventsOfDay };
}

/** Writes `log_data/` with a file a day, and `song_data/` with `songsPerFile` songs a file. */
export async function writeSparkify(
  folder: string,
  options: SparkifyOptions & { readonly songsPerFile?: number } = {},
): Promise<{ events: string; songs: string }> {
  const data = generateSparkify(options);
  const { songsPerFile = 100_000 } = options;
  const sources = { events: join(folder, 'log_data'), songs: join(folder, 'song_data') };
  for (const path of Object.values(sources)) await mkdir(path, { recursive: true });
  for (let day = 0; day < data.days; day++) {
    await writeFile(join(sources.events, eventFileName(day)), toJsonLines(data.eventsOfDay(day)));
  }
  for (let at = 0; at < data.songs.length; at += songsPerFile) {
    const text = toJsonLines(data.songs.slice(at, at + songsPerFile));
    await writeFile(join(sources.songs, `songs-${at}.json`), text);
  }
  return sources;
}

export function eventFileName(day: number): string {
  return `${new Date(FIRST_DAY + day * DAY).toISOString().slice(0, 10)}-events.json`;
}

/** Like the real files, it has no line end after the last record. */
export function toJsonLines(records: readonly object[]): string {
  return records.map((record) => JSON.stringify(record)).join('\n');
}

function phrase(number: number, length: number): string {
  const wordAt = (place: number) =>
    WORDS[Math.floor(number / WORDS.length ** place) % WORDS.length];
  const text = Array.from({ length }, (_, place) => wordAt(place)).join(' ');
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function generateSongs(count: number, random: Random): SparkifyRecord[] {
  const songs: SparkifyRecord[] = [];
  for (let index = 0; index < count; index++) {
    const artist = random.below(Math.ceil(count * 0.6));
    const isPlaced = artist % 3 === 0;
    const guest = random.next() < 0.05 ? ` feat. ${phrase(index, 2)}` : '';
    const fresh = {
      artist_id: `AR${String(artist).padStart(16, '0')}`,
      artist_latitude: isPlaced ? (artist % 9000) / 100 : null,
      artist_location: isPlaced ? (PLACES[artist % PLACES.length] ?? '') : '',
      artist_longitude: isPlaced ? -(artist % 17_000) / 100 : null,
      artist_name: phrase(artist, 3) + guest,
      title: phrase(index * 7, 4),
    };
    songs.push({
      // Now and then a second recording, with the title and artist of the song before it.
      ...(index % 97 === 96 ? songs[index - 1] : fresh),
      duration: (9_000_000 + random.below(30_000_000)) / 100_000,
      num_songs: 1,
      song_id: `SO${String(index).padStart(16, '0')}`,
      year: random.next() < 0.3 ? 0 : 1960 + random.below(50),
    });
  }
  return songs;
}

function popular(songs: readonly SparkifyRecord[], random: Random): SparkifyRecord {
  return songs[Math.floor(random.next() ** 2 * songs.length)] ?? strangeSong(random);
}

function strangeSong(random: Random): SparkifyRecord {
  const number = random.below(1_000_000);
  return { title: `${phrase(number, 3)} (live)`, artist_name: phrase(number, 2), duration: 201.5 };
}

interface Visit {
  readonly ts: number;
  readonly index: number;
  readonly user: number;
  readonly day: number;
  readonly sessionId: number;
}

function generateEvent(visit: Visit, song: SparkifyRecord, random: Random): SparkifyRecord {
  const { ts, index, user, day, sessionId } = visit;
  const kind = random.next();
  const isPlay = kind < 0.85;
  const ifPlay = (value: string | number | null | undefined) => (isPlay ? (value ?? null) : null);
  const isKnown = kind < 0.965;
  const ifKnown = (value: string | number | undefined) => (isKnown ? (value ?? null) : null);
  const changesLevel = user % 5 === 0 && Math.floor((day + user) / 11) % 2 === 0;
  const system = SYSTEMS[user % SYSTEMS.length];
  return {
    artist: ifPlay(song.artist_name),
    auth: isKnown ? 'Logged In' : 'Logged Out',
    firstName: ifKnown(phrase(user, 1)),
    gender: ifKnown(user % 2 === 0 ? 'F' : 'M'),
    itemInSession: index % 100,
    lastName: ifKnown(phrase(Math.floor(user / 7), 1)),
    length: ifPlay(song.duration),
    level: user % 3 === 0 || changesLevel ? 'paid' : 'free',
    location: ifKnown(PLACES[user % PLACES.length]),
    method: isPlay ? 'PUT' : 'GET',
    page: isPlay ? 'NextSong' : random.pick(OTHER_PAGES),
    registration: ifKnown(FIRST_DAY - user * 60_000),
    sessionId,
    song: ifPlay(song.title),
    status: 200,
    ts,
    userAgent: ifKnown(
      `"Mozilla/5.0 (${system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/36"`,
    ),
    userId: isKnown ? String(user) : '',
  };
}
