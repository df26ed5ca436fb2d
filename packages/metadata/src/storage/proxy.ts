import type { Agent, AgentOptions, ClientRequest, RequestOptions } from 'node:http';
import { createRequire } from 'node:module';
import { MetadataError } from '../errors.ts';

type Scheme = 'http' | 'https';

/** Node hands each request to its agent through this method, which its types leave out. */
interface Dispatching extends Agent {
  addRequest(request: ClientRequest, options: RequestOptions & { secureEndpoint?: boolean }): void;
}

interface Modules {
  'node:http': typeof import('node:http');
  'node:https': typeof import('node:https');
  'http-proxy-agent': typeof import('http-proxy-agent');
  'https-proxy-agent': typeof import('https-proxy-agent');
  'proxy-from-env': typeof import('proxy-from-env');
}

/** Clients are made synchronously, and a program with no proxy should load none of these. */
function load<Name extends keyof Modules>(name: Name): Modules[Name] {
  return createRequire(import.meta.url)(name);
}

/** An agent that follows `HTTPS_PROXY` or `HTTP_PROXY`, and `NO_PROXY`. None if no proxy is set. */
export function proxyAgent(scheme: Scheme, settings: AgentOptions): Agent | undefined {
  const variable = `${scheme}_proxy`;
  const name = [variable, variable.toUpperCase()].find((each) => process.env[each]);
  if (!name) return undefined;
  const options = { ...settings, keepAlive: true };
  const agent = new (load(`node:${scheme}`).Agent)(options) as Dispatching;
  const [sendDirectly, destroy] = [agent.addRequest.bind(agent), agent.destroy.bind(agent)];
  // Made on first use, so that a proxy which no request needs is no error.
  let proxied: Dispatching | undefined;
  agent.addRequest = (request, target) => {
    if (isExempt(scheme, target)) return sendDirectly(request, target);
    try {
      proxied ??= agentThrough(proxyUrl(name), scheme, options) as Dispatching;
    } catch (error) {
      // Thrown from here, it would leave the SDK's timers running.
      return process.nextTick(() => request.emit('error', error));
    }
    proxied.addRequest(request, { ...target, secureEndpoint: scheme === 'https' });
  };
  agent.destroy = () => {
    destroy();
    proxied?.destroy();
  };
  return agent;
}

function agentThrough(proxy: URL, scheme: Scheme, options: AgentOptions): Agent {
  if (scheme === 'https') return new (load('https-proxy-agent').HttpsProxyAgent)(proxy, options);
  // On a socket that it reuses, this one leaves an upload with `Expect` addressed to the server.
  return new (load('http-proxy-agent').HttpProxyAgent)(proxy, { ...options, keepAlive: false });
}

function proxyUrl(variable: string): URL {
  const text = process.env[variable] ?? '';
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  const hasStrayPercent = /%(?![\da-f]{2})/i.test(text);
  if (url && /^https?:$/.test(url.protocol) && !hasStrayPercent) return url;
  // The value may hold a password, so it is not shown.
  throw new MetadataError(
    'URL_INVALID',
    `${variable} is not the URL of an HTTP proxy.`,
    'Write it as http://user:password@host:port, with special characters percent-encoded.',
  );
}

/** As in curl and boto3, `amazonaws.com` in `NO_PROXY` covers the hosts under it too. */
function isExempt(scheme: Scheme, { host, port }: RequestOptions): boolean {
  const { getProxyForUrl } = load('proxy-from-env');
  const labels = (host?.includes(':') ? `[${host}]` : (host ?? '')).split('.');
  const domains = labels.map((_, start) => labels.slice(start).join('.'));
  return domains.some((domain) => {
    const url = `${scheme}://${domain}:${port}`;
    return URL.canParse(url) && getProxyForUrl(url) === '';
  });
}
