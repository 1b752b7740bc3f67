// The yardstick: exact BM25 over whole documents, with k1 = 1.2 and b = 0.75.

/** Gives the function that finds the ids of a question's ten best documents. */
export function plainBm25(documents) {
  const postings = new Map();
  const lengths = documents.map(({ title, text }, index) => {
    const words = `${title} ${text}`.split(' ');
    const counts = new Map();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    for (const [word, count] of counts) {
      if (!postings.has(word)) postings.set(word, { indexes: [], counts: [] });
      postings.get(word).indexes.push(index);
      postings.get(word).counts.push(count);
    }
    return words.length;
  });
  const meanLength = lengths.reduce((sum, length) => sum + length) / documents.length;

  return (question) => {
    const scores = new Float64Array(documents.length);
    for (const word of question.split(' ')) {
      const { indexes = [], counts } = postings.get(word) ?? {};
      const rarity = Math.log(
        1 + (documents.length - indexes.length + 0.5) / (indexes.length + 0.5),
      );
      for (const [at, index] of indexes.entries()) {
        const damping = 1.2 * (0.25 + (0.75 * lengths[index]) / meanLength);
        scores[index] += (rarity * counts[at]) / (counts[at] + damping);
      }
    }
    const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, 10);
    return best.map((index) => documents[index].id);
  };
}
