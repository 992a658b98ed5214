import { Ctx, Float, Resolver } from 'type-graphql';
import manifest from '../../package.json' with { type: 'json' };
import type { Access, Context } from '../services/services.ts';
import { query } from './decorators.ts';
import { defineEnumType, defineObjectType } from './define-type.ts';

interface ServerInfo {
  readonly version: string;
  readonly access: Access;
  readonly needsToken: boolean;
  readonly maxUploadBytes: number;
}

const ServerType = defineObjectType<ServerInfo>(
  'Server',
  "The server's version and limits, and the client's access level.",
  {
    version: [String, 'The Leafwise version.'],
    access: [defineEnumType('Access', 'An access level.', ['read', 'write']), 'Mutations and uploads require `write`.'],
    needsToken: [
      Boolean,
      'Whether authentication is required: `POST /session` with `{"token": "..."}` signs in, and `DELETE /session` signs out.',
    ],
    maxUploadBytes: [Float, 'The maximum size of an upload.'],
  },
);

@Resolver()
export class ServerResolver {
  @query(
    ServerType,
    'The server. Like any request, it fails with `UNAUTHENTICATED` and status 401 without a required token.',
  )
  server(@Ctx() { access, settings }: Context): ServerInfo {
    return {
      version: manifest.version,
      access,
      needsToken: settings.needsToken,
      maxUploadBytes: settings.maxUpload * 2 ** 20,
    };
  }
}
