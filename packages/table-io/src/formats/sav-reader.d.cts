export { SavBufferReader } from 'sav-reader';
