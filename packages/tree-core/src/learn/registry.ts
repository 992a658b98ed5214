import type { Model } from '../model/model.ts';
import { ALGORITHMS, type Algorithm } from '../model/settings.ts';
import type { SplitterParams } from '../split/criterion/splitter-params.ts';
import type { Task } from '../table/target-column.ts';
import { resolveSplitterParams } from './base/grower-config.ts';
import type { Learner } from './base/learner.ts';
import { ADABOOST_LEARNER } from './learners/adaboost.ts';
import { AUTO_LEARNER } from './learners/auto.ts';
import { BAGGING_LEARNER } from './learners/bagging.ts';
import { BOOST_LEARNER } from './learners/boost.ts';
import { C45_LEARNER } from './learners/c45.ts';
import { CART_LEARNER } from './learners/cart.ts';
import { CHAID_LEARNER } from './learners/chaid.ts';
import { FOREST_LEARNER } from './learners/forest.ts';
import { ID3_LEARNER } from './learners/id3.ts';
import { NAIVE_BAYES_LEARNER } from './learners/naive-bayes.ts';

export const LEARNERS: Readonly<Record<Algorithm, Learner>> = {
  auto: AUTO_LEARNER,
  id3: ID3_LEARNER,
  c45: C45_LEARNER,
  cart: CART_LEARNER,
  chaid: CHAID_LEARNER,
  bagging: BAGGING_LEARNER,
  forest: FOREST_LEARNER,
  adaboost: ADABOOST_LEARNER,
  boost: BOOST_LEARNER,
  'naive-bayes': NAIVE_BAYES_LEARNER,
};

/** The algorithms whose model is a single tree. */
export const TREE_ALGORITHMS = ['auto', 'id3', 'c45', 'cart', 'chaid'] as const satisfies readonly Algorithm[];

export function listAlgorithms(task: Task): Algorithm[] {
  return ALGORITHMS.filter((algorithm) => LEARNERS[algorithm].tasks.includes(task));
}

/** The splitter parameters that a model was trained with. */
export function getSplitterParams({ target, settings }: Pick<Model, 'target' | 'settings'>): SplitterParams {
  return resolveSplitterParams(LEARNERS[settings.algorithm], target, settings);
}
