const SUBTAGS = [
  '(?:[a-z]{2,3}(?:-[a-z]{3}){0,3}|[a-z]{4,8})', // language
  '(?:-[a-z]{4})?', // script
  '(?:-(?:[a-z]{2}|\\d{3}))?', // region
  '(?:-(?:[a-z\\d]{5,8}|\\d[a-z\\d]{3}))*', // variants
  '(?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*', // extensions
].join('');
const PRIVATE_USE = 'x(?:-[a-z\\d]{1,8})+';
const LANGUAGE_TAG = new RegExp(`^(?:${SUBTAGS}(?:-${PRIVATE_USE})?|${PRIVATE_USE})$`, 'i');

/** Whether a tag is well formed under BCP 47. Intl's own check refuses some that are. */
export function isLanguageTag(tag: string): boolean {
  return LANGUAGE_TAG.test(tag);
}
