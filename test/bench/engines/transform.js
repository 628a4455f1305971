export default (record) => ({ ...record, code: record.code.toUpperCase() });
