// Writes the tutorial's two synthetic tables: churn.csv, with a known outcome, and customers.csv, without it.
// Usage: node docs/generate-churn.js OUTPUT_DIRECTORY
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [outputDirectory = '.'] = process.argv.slice(2);

/** Uniform on [0, 1), and a function of its arguments, so that every run writes the same files. */
const drawUniform = (id, column) => hash('sha256', `${id} ${column}`, 'buffer').readUInt32BE() / 2 ** 32;

function generateCustomer(id) {
  const drawItem = (column, items) => items[Math.floor(drawUniform(id, column) * items.length)];
  const contract = drawItem('contract', ['monthly', 'monthly', 'yearly']);
  const region = drawItem('region', ['north', 'south', 'east', 'west']);
  const tenure = 1 + Math.floor(48 * drawUniform(id, 'tenure'));
  const supportCalls = drawItem('calls', [0, 0, 0, 1, 1, 2, 3, 5]);
  const monthlyFee = (20 + 80 * drawUniform(id, 'fee')).toFixed(2);
  const monthlyRisk = 0.08 + (tenure <= 12 ? 0.3 : 0) + (supportCalls >= 3 ? 0.3 : 0);
  const churned = drawUniform(id, 'churned') < (contract === 'monthly' ? monthlyRisk : 0.03) ? 'yes' : 'no';
  return [`C${id}`, contract, region, tenure, supportCalls, monthlyFee, churned];
}

const HEADER = ['customer_id', 'contract', 'region', 'tenure', 'support_calls', 'monthly_fee', 'churned'];

function writeCustomers(filename, firstId, rowCount, columnCount) {
  const rows = [HEADER, ...Array.from({ length: rowCount }, (_, index) => generateCustomer(firstId + index))];
  writeFileSync(join(outputDirectory, filename), rows.map((row) => `${row.slice(0, columnCount)}\n`).join(''));
}

mkdirSync(outputDirectory, { recursive: true });
writeCustomers('churn.csv', 10_000, 5000, HEADER.length);
writeCustomers('customers.csv', 20_000, 1000, HEADER.length - 1);
