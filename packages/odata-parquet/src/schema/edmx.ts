import { absentIfRefused, ODataError } from '../errors.ts';
import type { RequestOptions, ServiceClient } from '../fetch/client.ts';
import type { Response } from '../fetch/transport.ts';
import { showUrl } from '../fetch/urls.ts';

/** An XML element: its attributes under `@Name`, and its children in arrays under their name. */
export interface Element {
  readonly [name: string]: unknown;
  /** Gives its children, if they are parsed only when they are needed. */
  readonly parseContent?: () => Element;
}

const MAX_METADATA_BYTES = 128 * 1024 * 1024;

export function attribute(element: Element | undefined, name: string): string | undefined {
  return element?.[`@${name}`] as string | undefined;
}

export function children(element: Element | undefined, name: string): Element[] {
  const content = typeof element?.parseContent === 'function' ? element.parseContent() : element;
  return (content?.[name] as Element[] | undefined) ?? [];
}

/** The schemas of a `$metadata` document. Undefined if the service will not give one. */
export function fetchSchemas(
  client: ServiceClient,
  url: string,
  options: RequestOptions = {},
): Promise<Element[] | undefined> {
  const request = { ...options, accept: 'application/xml' };
  return client.get(url, parseSchemas, request).catch(absentIfRefused);
}

async function parseSchemas({ url, body }: Response): Promise<Element[] | undefined> {
  if (body.length > MAX_METADATA_BYTES || !/<(\w+:)?Edmx\b/.test(body.toString('utf8', 0, 8192))) {
    return undefined;
  }
  const { XMLParser, XMLValidator } = await import('fast-xml-parser');
  const text = new TextDecoder().decode(body);
  const validity = XMLValidator.validate(text);
  if (validity !== true) {
    const problem = `${showUrl(url)} sent broken XML: ${validity.err.msg.slice(0, 200)}`;
    throw new ODataError('RESPONSE_BROKEN', problem, 'Try again later.');
  }
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    removeNSPrefix: true,
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    // Dataverse and Graph declare megabytes of types, of which a set needs few.
    stopNodes: ['*.EntityType', '*.Annotations'],
  });
  const [edmx] = children(parser.parse(text), 'Edmx');
  const parsedLater = (type: Element): Element => {
    let content: Element | undefined;
    const parseContent = (): Element =>
      (content ??= parser.parse(String(type['#text'] ?? '')) as Element);
    return { ...type, parseContent };
  };
  return children(edmx, 'DataServices')
    .flatMap((services) => children(services, 'Schema'))
    .map((schema) => ({ ...schema, EntityType: children(schema, 'EntityType').map(parsedLater) }));
}
