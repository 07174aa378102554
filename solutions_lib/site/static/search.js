// Puts exercises, and their parts, before the pages that Sphinx's search finds.
(() => {
  const WEIGHTS = [10, 3, 1]; // For a word in the title or tags, in the problem, in the solution.
  const NUMBER = /(?:\b(?:exercise|ex\.?|problem)\s*)?\b(\w+\.\d+)(?:\s*(?:part\s*)?\(?([a-z])\b\)?)?/i;
  const stemmer = new Stemmer();
  const stems = (text) => splitQuery(text.toLowerCase()).filter((word) => !stopwords.includes(word)).map((word) => stemmer.stemWord(word));
  const asHtml = (text) => Tools.element("span", { textContent: text }).innerHTML;

  function result({ page, number, title, anchors }, part, score) {
    const name = `Exercise ${number}${part ? `(${part})` : ""}: ${title}`;
    return [page, asHtml(name), `#${anchors[part]}`, null, score, page];
  }

  function byNumber(query) {
    const [, number, letter = ""] = query.toLowerCase().match(NUMBER) ?? [];
    const exercise = SEARCHED.find((entry) => entry.number.toLowerCase() === number);
    return exercise && [result(exercise, letter in exercise.anchors ? letter : "", 1)];
  }

  function byWords(query) {
    const wanted = stems(query);
    const found = SEARCHED.flatMap((exercise) => {
      const ranks = exercise.words.map(stems);
      const scores = wanted.map((stem) => WEIGHTS[ranks.findIndex((rank) => rank.includes(stem))]);
      return wanted.length && scores.every(Boolean) ? [result(exercise, "", scores.reduce((a, b) => a + b))] : [];
    });
    return found.reverse().sort((a, b) => a[4] - b[4]);
  }

  // Sphinx shows its results from the last to the first.
  const findPages = Search._performSearch;
  Search._performSearch = (query, ...terms) => {
    const pages = findPages(query, ...terms).filter(([, , anchor]) => !anchor.startsWith("#exercise-"));
    const exercises = byNumber(query) ?? byWords(query);
    // A heading that matches, such as a theorem's, stays first. A chapter gives way to its exercises.
    const others = pages.filter(([page, , anchor]) => !anchor && !exercises.some(([own]) => own === page));
    return [...others, ...exercises, ...pages.filter(([, , anchor]) => anchor)];
  };
})();
