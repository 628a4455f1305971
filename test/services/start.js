import { startPostgres, startVirtuoso } from './servers.js';

export default async function start({ provide }) {
  const [postgres, virtuoso] = await Promise.all([startPostgres(), startVirtuoso()]);
  provide('postgres', postgres.connection);
  provide('virtuoso', virtuoso.origin);
  return () => Promise.all([postgres.stop(), virtuoso.stop()]);
}
