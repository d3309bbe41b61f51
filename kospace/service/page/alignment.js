// Finds the substrings that two versions of a text have in common. Spaces (U+0020) are ignored:
// an offset counts the UTF-16 code units of `removeSpaces(text)`.

const NGRAM_LENGTH = 4;
const MAX_CANDIDATES = 64; // per n-gram; bounds the running time on repetitive text
const MIN_DISTINCTIVE_BYTES = 12; // in UTF-8: 4 Hangul syllables or 12 Latin letters

const textEncoder = new TextEncoder();

export const removeSpaces = (text) => text.replaceAll(" ", "");

/**
 * Returns the common blocks `{start, end, shift}` of two spaceless strings, longest first.
 * `start` and `end` index `source`; adding `shift` indexes `target`. Blocks may overlap. The common
 * prefix and suffix are always included, and other blocks only if they are distinctive.
 */
export function findCommonBlocks(source, target) {
  const prefix = extendBlock(source, target, 0, 0);
  const suffix = extendBlock(source, target, source.length, target.length - source.length);
  const blocks = [prefix, suffix];
  const ngramLength = Math.min(NGRAM_LENGTH, source.length);
  const searchStart = Math.max(prefix.end - ngramLength + 1, 0);
  const ngrams = indexNgrams(target, searchStart, suffix.start + suffix.shift, ngramLength);
  for (let offset = searchStart; offset < suffix.start; offset++) {
    const candidates = ngrams.get(source.slice(offset, offset + ngramLength)) ?? [];
    let block;
    for (const candidate of candidates) {
      const other = extendBlock(source, target, offset, candidate - offset);
      if (!block || compareBlocks(other, block) < 0) block = other;
    }
    if (!block || !isDistinctive(source, block)) continue;
    blocks.push(block);
    offset = block.end - 1;
  }
  return blocks.sort(compareBlocks);
}

/** Whether a block of `source` is too long to match by chance. */
export function isDistinctive(source, { start, end }) {
  const head = source.slice(start, Math.min(end, start + MIN_DISTINCTIVE_BYTES));
  return end - start === source.length || textEncoder.encode(head).length >= MIN_DISTINCTIVE_BYTES;
}

/** Whether more than half of the shorter text also occurs in the other text. */
export function areVersionsOfOneText(first, second) {
  const [shorter, longer] = [first, second].map(removeSpaces).sort((a, b) => a.length - b.length);
  const isCommon = new Uint8Array(shorter.length);
  for (const { start, end } of findCommonBlocks(shorter, longer)) isCommon.fill(1, start, end);
  return 2 * isCommon.filter(Boolean).length > shorter.length;
}

// Longest first; among equally long blocks, the one that moved least.
const compareBlocks = (a, b) =>
  b.end - b.start - (a.end - a.start) || Math.abs(a.shift) - Math.abs(b.shift);

function extendBlock(source, target, offset, shift) {
  let [start, end] = [offset, offset];
  while (start > 0 && source[start - 1] === target[start - 1 + shift]) start--;
  while (end < source.length && source[end] === target[end + shift]) end++;
  return { start, end, shift };
}

function indexNgrams(text, start, end, ngramLength) {
  const offsetsByNgram = new Map();
  for (let offset = start; offset < end; offset++) {
    const ngram = text.slice(offset, offset + ngramLength);
    const offsets = offsetsByNgram.get(ngram) ?? [];
    if (offsets.length < MAX_CANDIDATES) offsets.push(offset);
    offsetsByNgram.set(ngram, offsets);
  }
  return offsetsByNgram;
}
