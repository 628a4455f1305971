import { destinationSuite } from '../support/destination-suite.js';
import { EMBEDDED, isSql } from '../support/targets.js';

for (const [name, open] of Object.entries(EMBEDDED)) if (isSql(name)) destinationSuite(name, open);
