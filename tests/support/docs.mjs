import { readFileSync } from 'node:fs';

/** The code blocks in one language of a Markdown file, by its path from the project's root. */
export function codeBlocks(path, language) {
  const text = readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
  return Array.from(
    text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms')),
    ([, code]) => code,
  );
}
