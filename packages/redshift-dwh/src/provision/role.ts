import {
  CreateRoleCommand,
  DeleteRoleCommand,
  DeleteRolePolicyCommand,
  GetRoleCommand,
  GetRolePolicyCommand,
  type IAMClient,
  PutRolePolicyCommand,
} from '@aws-sdk/client-iam';
import { type Policy, TRUST_POLICY } from './policy.ts';
import { type Found, ignoring, OWNER_TAG, type Resource } from './resources.ts';

const PolicyName = 'read-sources';
const ifAbsent = ignoring('NoSuchEntityException');

/** The IAM role that COPY reads S3 with. */
export class Role implements Resource {
  readonly kind = 'role';
  readonly name: string;
  readonly #client: IAMClient;

  constructor(client: IAMClient, name: string) {
    this.#client = client;
    this.name = name;
  }

  async find(): Promise<Found | undefined> {
    const role = await this.#get();
    const owner = role?.Tags?.find(({ Key }) => Key === OWNER_TAG)?.Value;
    return role && { owner, status: 'available', isReady: true, isBusy: false };
  }

  async hasPolicy(policy: Policy): Promise<boolean> {
    const command = new GetRolePolicyCommand({ RoleName: this.name, PolicyName });
    const text = (await this.#client.send(command).catch(ifAbsent))?.PolicyDocument;
    return (
      text !== undefined &&
      JSON.stringify(JSON.parse(decodeURIComponent(text))) === JSON.stringify(policy)
    );
  }

  /** Makes the role unless it exists, gives it this policy, and returns its ARN. */
  async put(owner: string, policy: Policy): Promise<string> {
    const RoleName = this.name;
    const create = new CreateRoleCommand({
      RoleName,
      AssumeRolePolicyDocument: JSON.stringify(TRUST_POLICY),
      Tags: [{ Key: OWNER_TAG, Value: owner }],
    });
    const role = (await this.#get()) ?? (await this.#client.send(create)).Role;
    await this.#client.send(
      new PutRolePolicyCommand({ RoleName, PolicyName, PolicyDocument: JSON.stringify(policy) }),
    );
    return role?.Arn ?? '';
  }

  /** IAM refuses if somebody has attached another policy, which is then theirs to detach. */
  async remove(): Promise<void> {
    const RoleName = this.name;
    await this.#client.send(new DeleteRolePolicyCommand({ RoleName, PolicyName })).catch(ifAbsent);
    await this.#client.send(new DeleteRoleCommand({ RoleName })).catch(ifAbsent);
  }

  async #get() {
    return (await this.#client.send(new GetRoleCommand({ RoleName: this.name })).catch(ifAbsent))
      ?.Role;
  }
}
