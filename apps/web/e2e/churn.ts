import { createRandom } from '@leafwise/tree-core/internal';

export interface Customer {
  readonly customer: string;
  readonly contract: string;
  readonly tenure: number;
  readonly charges: number;
  /** A categorical code that type inference reads as a number. */
  readonly region: number;
  readonly churn: 'Yes' | 'No';
}

/**
 * Monthly customers with tenure up to 18 churn at `newCustomerChurnRate`, other monthly ones at 25%, the rest at 5%.
 */
export function generateCustomers(count: number, seed: number, newCustomerChurnRate = 0.7): Customer[] {
  const random = createRandom(seed);
  const drawInteger = (limit: number): number => Math.floor(random.nextFloat() * limit);
  return Array.from({ length: count }, (_, row) => {
    const contract = ['Monthly', 'Monthly', 'Yearly', 'Two years'][drawInteger(4)];
    const tenure = 1 + drawInteger(60);
    const churnProbability = contract !== 'Monthly' ? 0.05 : tenure <= 18 ? newCustomerChurnRate : 0.25;
    const churn = random.nextFloat() < churnProbability ? 'Yes' : 'No';
    return {
      customer: `C-${seed}-${row}`,
      contract,
      tenure,
      charges: 20 + drawInteger(9000) / 100,
      region: 1 + drawInteger(4),
      churn,
    };
  });
}

export function formatCsv(rows: readonly object[]): string {
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(',')}\n`).join('');
}
