/** Settings for a client of IAM or Redshift. The SDK has no timeout of its own. */
export function awsSettings(region: string | undefined) {
  const requestHandler = { connectionTimeout: 10_000, socketTimeout: 60_000 };
  return {
    requestHandler,
    ...(process.env.AWS_MAX_ATTEMPTS ? {} : { maxAttempts: 6 }),
    ...(region && { region }),
  };
}
