import type { Task } from '@leafwise/tree-core';
import { listAlgorithms } from '@leafwise/tree-core/internal';
import { Resolver } from 'type-graphql';
import { arg, query } from '../decorators.ts';
import { TaskEnum } from '../task-types.ts';
import { type NamedSpec, OPTION_GROUPS, OptionGroupEnum, OptionSpecType } from './types.ts';

@Resolver()
export class OptionResolver {
  @query([OptionSpecType], 'The option definitions of an input type, for generating forms.')
  options(@arg('group', OptionGroupEnum, 'The input type.') group: keyof typeof OPTION_GROUPS): NamedSpec[] {
    return Object.entries(OPTION_GROUPS[group]).map(([key, spec]) => ({ key, ...spec }));
  }

  @query([String], 'The values of `LearnerOptions.algorithm` that support a task.')
  learners(@arg('task', TaskEnum, 'The task.') task: Task): string[] {
    return listAlgorithms(task);
  }
}
