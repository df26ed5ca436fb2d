// Every error's message, every warning and all that a command says on stderr passes through here.

const MASK = '***';
/** A shorter text would match ordinary words and numbers. */
const MIN_SECRET_LENGTH = 6;
/** Tokens are renewed, so a long-running program would otherwise gather them without end. */
const MAX_KNOWN_SECRETS = 256;
/** Defaults and placeholders, which our own messages use as words. */
const NO_SECRET = /^(postgres|password|secret)$/i;

const SECRET_NAME = '[\\w-]{0,40}(?:password|passwd|pwd|secret|token|signature|api[-_]?key)|sig';

/** In each pattern, the first group comes before the secret, and the second is the secret. */
const PATTERNS = [
  // People leave / ? # and @ unescaped in a database's password.
  /((?:postgres(?:ql)?|redshift|trinos?):\/{1,2}[^\s:/]{0,200}:)([^\s"]{1,2000})(?=@)/gi,
  /(:\/{1,2}[^\s:/]{0,200}:)(?!\d+[/?#])([^\s"]{1,2000})(?=@)/g,
  // OData's $skiptoken and $deltatoken are positions, which a message should show.
  new RegExp(`((?:^|[\\s?&;"'])(?:${SECRET_NAME})=)([^\\s&;"']+)`, 'gi'),
  // These words mean a secret only in a URL's query.
  /([?&](?:(?:access[-_]?|subscription-|auth|rl)?key|code|auth|jwt|X-Amz-Credential)=)([^\s&;"']+)/gi,
  /(\bBearer )([\w.~+/=-]{16,})/g,
];

/** The options of a database URL that are no secret, and that a message should show. */
const PUBLIC_OPTION = 'ssl\\w+|host|user|region|schema|application_name';
/**
 * An API key may have any name, and its URL may be mistyped. So the value of any other option is
 * masked where it stands in a query. OData's own options start with $, and stay.
 */
const QUERY_VALUE = new RegExp(
  `([?&](?!%24|(?:${PUBLIC_OPTION})=)[\\w.%~[\\]-]{1,100}=)[^\\s&;"']{${MIN_SECRET_LENGTH},}`,
  'gi',
);

const knownSecrets = new Set<string>();

/** From now on, no message shows this text, also not when it is escaped for a URL or for JSON. */
export function registerSecret(secret: string | undefined): void {
  if (secret === undefined || secret.length < MIN_SECRET_LENGTH || NO_SECRET.test(secret)) return;
  const escaped = [encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)];
  for (const form of [secret, ...escaped]) {
    knownSecrets.delete(form);
    knownSecrets.add(form);
  }
  for (const oldest of knownSecrets) {
    if (knownSecrets.size > MAX_KNOWN_SECRETS) knownSecrets.delete(oldest);
  }
}

/** Registers the passwords and tokens inside a URL or a connection string. */
export function registerSecretsIn(text: string): void {
  for (const pattern of PATTERNS) {
    for (const [, , secret] of text.matchAll(pattern)) registerSecret(secret);
  }
}

/** Masks the registered secrets, and whatever has the form of a password or token. */
export function redact(text: string): string {
  let masked = text;
  const longestFirst = [...knownSecrets].sort((a, b) => b.length - a.length);
  for (const secret of longestFirst) masked = masked.replaceAll(secret, MASK);
  for (const pattern of PATTERNS) masked = masked.replace(pattern, maskMatch);
  return masked.replace(QUERY_VALUE, `$1${MASK}`);
}

function maskMatch(match: string, before: string, secret: string): string {
  const isPlaceholder = /(USER:PASSWORD|user:password)$/.test(match) && secret.length === 8;
  return isPlaceholder ? match : before + MASK;
}
