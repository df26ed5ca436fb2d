import { type AwsClientSettings, awsClientSettings } from '@lakekit/metadata';

/** Without a region, the SDK's own chain decides. */
export function awsSettings(region: string | undefined): AwsClientSettings & { region?: string } {
  return { ...awsClientSettings(), ...(region && { region }) };
}
