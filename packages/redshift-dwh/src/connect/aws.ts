import { awsClientSettings } from '@lakekit/metadata';

/** Without a region, the SDK's own chain decides. */
export function awsSettings(region: string | undefined) {
  return { ...awsClientSettings(), ...(region && { region }) };
}
