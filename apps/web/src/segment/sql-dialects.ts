export const DIALECTS = { postgresql: 'PostgreSQL', sqlite: 'SQLite', duckdb: 'DuckDB', trino: 'Trino' };
