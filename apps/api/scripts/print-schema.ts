import { writeFileSync } from 'node:fs';
import { printSchema } from 'graphql';
import { createSchema } from '../src/graphql/schema.ts';
import { ChangePublisher } from '../src/storage/change-publisher.ts';

writeFileSync(new URL('../schema.graphql', import.meta.url), `${printSchema(createSchema(new ChangePublisher()))}\n`);
