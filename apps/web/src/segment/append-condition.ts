/** The comma has the lowest precedence, so neither operand needs parentheses. */
export function appendCondition(query: string, condition: string): string {
  return query === '' || query === 'all rows' ? condition : `${query}, ${condition}`;
}
