export { type ContractCheck, fileStoreContract } from './file-store-contract.js';
