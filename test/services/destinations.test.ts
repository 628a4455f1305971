import { destinationSuite } from '../support/destination-suite.js';
import { SERVED } from '../support/targets.js';

for (const [name, open] of Object.entries(SERVED)) destinationSuite(name, open);
