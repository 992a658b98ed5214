export { assertValidLocation, formatEngineError, type Location } from './location.ts';
export * from './options.ts';
export * from './score.ts';
export type { StageStatistics } from './session.ts';
export { type SurveyOptions, type TableSurvey, toSurveyOptions } from './survey.ts';
export * from './warehouse-table.ts';
