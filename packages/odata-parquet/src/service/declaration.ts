import { didYouMean, optionName } from '@lakekit/metadata/internal/runtime';
import { readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import { refuseLinkOfOtherSet } from '../delta/links.ts';
import { hasCode, withRemedy } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { decodedSegments, hasOption, pathSegments, withPath } from '../fetch/urls.ts';
import { fetchSchemas } from '../schema/edmx.ts';
import { ServiceModel } from '../schema/model.ts';
import type { Field } from '../schema/shape.ts';

/** How many segments a path may have below the root, as in `users/ID/mailFolders/ID/messages`. */
const MAX_SEGMENTS = 8;

interface FoundModel {
  /** How many segments of the URL lead to the service root. */
  readonly root: number;
  readonly model: ServiceModel;
}

/** The fields that `$metadata` declares for the entities at a URL. Undefined if it does not. */
export async function fetchDeclaredFields(
  client: ServiceClient,
  url: string,
): Promise<readonly Field[] | undefined> {
  const { inferTypes, delta } = client.options;
  const found = inferTypes || hasOption(url, 'apply') ? undefined : await fetchModel(client, url);
  if (typeof delta === 'string') {
    refuseLinkOfOtherSet(delta, url, !found || fieldsAtUrl(found, delta) !== undefined);
  }
  const fields = found && fieldsAtUrl(found, url);
  if (!found || fields) return fields;
  const [name = '', ...rest] = decodedSegments(url).slice(found.root);
  if (rest.length === 0) await refuseUnknownSet(client, url, name, found.model.setNames);
  return undefined;
}

function fieldsAtUrl({ root, model }: FoundModel, url: string): readonly Field[] | undefined {
  const segments = decodedSegments(url);
  // Some services send their $metadata for any path that ends so, and the root is then higher up.
  for (let start = root; start >= 0; start--) {
    const fields = model.fieldsAt(segments.slice(start));
    if (fields) return fields;
  }
  return undefined;
}

function fetchModel(client: ServiceClient, url: string): Promise<FoundModel | undefined> {
  return findModel(client, url).catch((error) => {
    if (!hasCode(error, 'SERVICE_UNAVAILABLE', 'RESPONSE_BROKEN')) throw error;
    if (client.options.metadata) return undefined;
    const ways = `give the schema with ${optionName('metadata')}, or pass ${optionName('inferTypes', true)}`;
    throw withRemedy(error, `Try again later. To do without $metadata, ${ways}.`);
  });
}

/** The service root is not known, so each parent is asked for its `$metadata`, nearest first. */
async function findModel(client: ServiceClient, url: string) {
  const segments = pathSegments(url);
  const firstKeyed = segments.findIndex((segment) => /^\w+\(/.test(segment));
  const deepest = firstKeyed < 0 ? segments.length - 1 : firstKeyed;
  // With the caller's own schema it adds little, and an outage is not worth waiting for.
  const request = client.options.metadata ? { retries: 1 } : {};
  for (let root = deepest; root >= Math.max(segments.length - MAX_SEGMENTS, 0); root--) {
    const path = ['', ...segments.slice(0, root), '$metadata'].join('/');
    const schemas = await fetchSchemas(client, withPath(url, path), request);
    if (schemas) return { root, model: new ServiceModel(schemas) };
  }
  return undefined;
}

/** A name that the model lacks may yet be a function, so it is for the service to refuse it. */
async function refuseUnknownSet(client: ServiceClient, url: string, name: string, sets: string[]) {
  try {
    await client.get(url, (reply) => readEnvelope({ ...reply, mayBeSingle: true }, SKIP_ROWS));
  } catch (error) {
    if (!hasCode(error, 'REQUEST_REFUSED', 'RESPONSE_INVALID')) throw error;
    const remedy = `The service's sets are: ${sets.slice(0, 50).join(', ')}.${didYouMean(name, sets)}`;
    throw withRemedy(error, remedy);
  }
}
