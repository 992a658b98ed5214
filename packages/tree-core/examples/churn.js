import {
  parseModel,
  parseQuery,
  predict,
  segmentCard,
  serializeModel,
  tableFromRecords,
  train,
} from '@leafwise/tree-core';

// Customers on a monthly plan leave in their first year.
const customers = Array.from({ length: 240 }, (_, index) => {
  const plan = index % 2 === 0 ? 'monthly' : 'yearly';
  const months = index % 40;
  return { plan, months, left: plan === 'monthly' && months < 12 ? 'yes' : 'no' };
});
const table = tableFromRecords(customers);

const { condition } = parseQuery(table, 'monthly, months under 24');
const card = segmentCard(table, condition, { target: 'left' });
console.log(card.rowCount, card.classes[1].probability); // 72 0.5

const model = parseModel(serializeModel(train(table, { target: 'left' })));
const { classes } = predict(model, tableFromRecords([{ plan: 'monthly', months: 3 }]));
console.log(model.target.classes[classes[0]]); // yes
