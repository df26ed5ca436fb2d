// What this package uses of the SDK. A bundler drops the rest, which it cannot for a direct import().
export {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
// Loaded only when a large file needs it, this would wait behind the encoding of that file.
export { Upload } from '@aws-sdk/lib-storage';
