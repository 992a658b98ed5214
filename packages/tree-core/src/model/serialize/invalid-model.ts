import { LeafwiseError } from '../../runtime/errors.ts';

export function throwInvalidModel(cause: string): never {
  throw new LeafwiseError('BAD_MODEL', `The model file is damaged: ${cause}.`);
}
