import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // Bytes and marks are read from typed arrays as numbers and compared with named constants.
      '@typescript-eslint/no-unsafe-enum-comparison': 'off',
      // A safeTry generator awaits through `yield*`, which this rule does not see.
      '@typescript-eslint/require-await': 'off',
      'no-console': 'error',
    },
  },
);
