/** @module turtlelake/azure */

import type { ContainerClient } from '@azure/storage-blob';
import { checkKind } from '../../base/arguments.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { objectStore, type ObjectStore, prefixRule } from '../objects/object-store.js';
import { azureBucket } from './azure-bucket.js';

export interface AzureOptions {
  /** A folder of the container. */
  readonly prefix?: string;
}

const azureOptions = optionsOf<AzureOptions>({ prefix: prefixRule });

/** A container, or a folder of one, for `openStore` or `readFiles`. The client stays the host's. */
export function azure(container: ContainerClient, options: AzureOptions = {}): ObjectStore {
  return objectStore(
    checkKind(container, 'getBlockBlobClient', 'a ContainerClient')
      .andThen(() => checkOptions(azureOptions, options))
      .map(({ prefix }) => ({ bucket: azureBucket(container), prefix })),
  );
}

export type { ObjectStore };
